package io.snapfeed.codec;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a type that exists to be stored as JSON. The names of its components, or of its constants,
 * are in users' topics and archives, so they must not change.
 *
 * <p>Its components are JDK types, records of {@code event}, or types with this mark. So a change
 * to a working type cannot change what is stored. Internal: not for users of the client.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface StoredFormat {}
