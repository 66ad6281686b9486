/** JSON, the default format for payloads. */
@NullMarked
package dev.waybill.json;

import org.jspecify.annotations.NullMarked;
