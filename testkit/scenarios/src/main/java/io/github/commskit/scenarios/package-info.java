/** The built-in scenarios. Their ids are the contract; the classes are not API. */
@NullMarked
package io.github.commskit.scenarios;

import org.jspecify.annotations.NullMarked;
