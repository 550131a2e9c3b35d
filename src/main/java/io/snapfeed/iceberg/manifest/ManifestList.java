package io.snapfeed.iceberg.manifest;

import java.util.List;

/**
 * What one manifest list holds.
 *
 * @param endsLikeCut whether it has no block, or ends with one that its writer closed for being
 *     full
 */
public record ManifestList(List<Manifest> manifests, boolean endsLikeCut, int heapBytes) {}
