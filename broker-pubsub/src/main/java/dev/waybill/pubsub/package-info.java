/** Waybill on Google Cloud Pub/Sub. Applications need only {@link dev.waybill.pubsub.PubSubCustomizer}, if anything. */
@NullMarked
package dev.waybill.pubsub;

import org.jspecify.annotations.NullMarked;
