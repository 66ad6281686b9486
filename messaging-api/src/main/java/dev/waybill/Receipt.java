package dev.waybill;

import java.util.Optional;

/**
 * The broker's word that it holds a message.
 *
 * @param topic the topic's name
 * @param id the message's id
 * @param position where it is, on brokers that say
 */
public record Receipt(String topic, String id, Optional<Position> position) {}
