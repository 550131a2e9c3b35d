/** Every setting, declared once, by area. */
@NullMarked
package io.snapfeed.service.settings;

import org.jspecify.annotations.NullMarked;
