/**
 * Holds today's code to the release: what users wrote against it keeps working, and what it stored
 * still opens. The tests use the product from outside, so that they do not follow its refactoring.
 */
package io.snapfeed.release;
