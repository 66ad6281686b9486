package dev.waybill.redis;

import dev.waybill.Header;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Frame;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A delivery whose bytes have been read into a frame. */
interface Received extends Delivery {
    Frame content();

    @Override
    default byte @Nullable [] key() {
        return content().key();
    }

    @Override
    default byte @Nullable [] body() {
        return content().body();
    }

    @Override
    default List<Header> headers() {
        return content().headers();
    }

    @Override
    default @Nullable Header header(String name) {
        return content().header(name);
    }

    @Override
    default int size() {
        return content().size();
    }
}
