/** An example of a stack behind the Java SDK. */
@NullMarked
package com.example;

import org.jspecify.annotations.NullMarked;
