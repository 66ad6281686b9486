package dev.waybill.core.boot;

import dev.waybill.Admin;
import dev.waybill.Endpoint;
import dev.waybill.StartAt;
import dev.waybill.SubscribeOptions;
import dev.waybill.Topic;
import dev.waybill.core.handle.Services;
import dev.waybill.core.topology.Faults;
import dev.waybill.core.topology.Topology;
import dev.waybill.spi.Destination;
import dev.waybill.spi.TransportException;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** {@link Admin} over the topology. */
final class EngineAdmin implements Admin {
    private final Services services;

    EngineAdmin(Services services) {
        this.services = services;
    }

    @Override
    public void declare(Topic<?> topic, String... groups) {
        services.validation().bind(topic);
        List<String> checked = Stream.of(groups)
                .flatMap(group -> SubscribeOptions.group(group).group().stream())
                .toList();
        run(topology -> topology.declareAhead(topic, checked));
    }

    @Override
    public void declare(Endpoint<?, ?> endpoint) {
        Destination requests = services.names().requests(endpoint.name());
        run(topology -> {
            topology.declare(requests, requests.name(), StartAt.earliest());
            if (!services.transport().hasPrivateInboxes()) {
                topology.declare(services.names().inbox(services.settings().name()), null, StartAt.latest());
            }
        });
    }

    private void run(Consumer<Topology> change) {
        services.forwarder().checkOpen();
        try {
            change.accept(services.topology());
        } catch (TransportException e) {
            throw Faults.translate(e);
        }
    }
}
