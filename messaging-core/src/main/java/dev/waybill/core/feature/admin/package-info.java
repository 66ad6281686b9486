/** Managing topics and groups, and planning for a broker that others manage. */
@NullMarked
package dev.waybill.core.feature.admin;

import org.jspecify.annotations.NullMarked;
