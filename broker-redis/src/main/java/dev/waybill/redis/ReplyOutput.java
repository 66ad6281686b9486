package dev.waybill.redis;

import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.output.CommandOutput;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Builds a {@link Reply} as Lettuce decodes it, on the connection's thread. */
final class ReplyOutput extends CommandOutput<byte[], byte[], Reply> {
    private final Deque<List<@Nullable Object>> open = new ArrayDeque<>(4);
    private final int fieldsDepth;
    private final Allowance allowance;
    private boolean omitting;

    /**
     * How many bytes of stream entries some replies on one connection may keep. Redis limits a read by count alone, so
     * this is what bounds memory when messages suddenly grow. An entry that starts within it is kept whole, and the
     * later ones get null for their fields.
     */
    static final class Allowance {
        private long left;

        Allowance(long bytes) {
            left = bytes;
        }
    }

    /** Keeps all of a reply. */
    ReplyOutput() {
        this(0, new Allowance(Long.MAX_VALUE));
    }

    private ReplyOutput(int fieldsDepth, Allowance allowance) {
        super(ByteArrayCodec.INSTANCE, new Reply(null));
        this.fieldsDepth = fieldsDepth;
        this.allowance = allowance;
    }

    /** For XRANGE: {@code [[id, [field, ...]], ...]}. */
    static ReplyOutput ofRange(Allowance allowance) {
        return new ReplyOutput(3, allowance);
    }

    /** For XREAD and XREADGROUP, which give a range for each stream. */
    static ReplyOutput ofRead(Allowance allowance) {
        return new ReplyOutput(4, allowance);
    }

    @Override
    public void set(@Nullable ByteBuffer bytes) {
        if (bytes == null) {
            add(null);
        } else if (!omitting) {
            byte[] copy = new byte[bytes.remaining()];
            bytes.get(copy);
            allowance.left -= open.size() == fieldsDepth ? copy.length : 0;
            add(copy);
        }
    }

    @Override
    public void set(long number) {
        add(number);
    }

    @Override
    public void multi(int count) {
        List<@Nullable Object> list = new ArrayList<>(Math.max(0, count));
        omitting = open.size() + 1 == fieldsDepth && allowance.left <= 0;
        add(omitting ? null : list);
        open.push(list);
    }

    @Override
    public void complete(int depth) {
        while (open.size() > depth) {
            open.pop();
            omitting = false;
        }
    }

    private void add(@Nullable Object value) {
        List<@Nullable Object> parent = open.peek();
        if (parent == null) {
            output = new Reply(value);
        } else {
            parent.add(value);
        }
    }
}
