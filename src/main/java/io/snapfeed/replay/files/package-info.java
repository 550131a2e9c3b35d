/** The live files of a replay, packed so that millions fit in a modest heap. */
@NullMarked
package io.snapfeed.replay.files;

import org.jspecify.annotations.NullMarked;
