package io.snapfeed.iceberg.catalog.remote;

import io.snapfeed.event.TableName;
import io.snapfeed.iceberg.catalog.Selection;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Visits the namespaces that the selection can reach. One that may not be listed is skipped with a
 * warning, unless nothing at all may be listed.
 */
public final class NamespaceWalk {
  private static final Logger LOG = LoggerFactory.getLogger(NamespaceWalk.class);
  private static final int MAX_DEPTH = 16;

  private final String catalog;
  private final Selection selection;
  private volatile Map<List<String>, DeniedException> lastDenied = Map.of();

  public NamespaceWalk(String catalog, Selection selection) {
    this.catalog = catalog;
    this.selection = selection;
  }

  /** Either function may throw {@link DeniedException}. The root has no tables, and is skipped. */
  public void walk(
      Function<List<String>, List<List<String>>> children, Consumer<List<String>> visitor) {
    Map<List<String>, DeniedException> denied = new LinkedHashMap<>();
    Set<List<String>> seen = new HashSet<>(selection.roots(catalog));
    Deque<List<String>> queue = new ArrayDeque<>(seen);
    boolean anyVisited = false;
    for (List<String> namespace = queue.poll(); namespace != null; namespace = queue.poll()) {
      try {
        if (!namespace.isEmpty()) {
          visitor.accept(namespace);
          anyVisited = true;
        }
      } catch (DeniedException e) {
        denied.put(namespace, e);
      }
      try {
        children.apply(namespace).stream()
            .filter(child -> child.size() <= MAX_DEPTH && selection.mayReach(catalog, child))
            .filter(seen::add)
            .forEach(queue::add);
      } catch (DeniedException e) {
        denied.putIfAbsent(namespace, e);
      }
    }
    if (!anyVisited && !denied.isEmpty()) {
      throw denied.values().iterator().next();
    }
    denied.entrySet().stream()
        .filter(denial -> !lastDenied.containsKey(denial.getKey()))
        .forEach(denial -> LOG.warn("{}", describe(denial)));
    lastDenied = denied;
  }

  /** What the last walk skipped, and why. */
  public List<String> omissions() {
    return lastDenied.entrySet().stream().map(this::describe).toList();
  }

  private String describe(Map.Entry<List<String>, DeniedException> denial) {
    return "Tables under %s may be missed. %s"
        .formatted(new TableName(catalog, denial.getKey(), "*"), denial.getValue().getMessage());
  }
}
