// Commands of any size in packets: written and made ready to send, then checked and read where they arrive.
#include "harness/work.hpp"

#include <cstring>
#include <neap/records.h>
#if __has_include(<flatbuffers/flatbuffers.h>)
#include <flatbuffers/flatbuffers.h>
#define HAVE_FLATBUFFERS 1
#else
#define HAVE_FLATBUFFERS 0
#endif

using namespace bench;

namespace {

constexpr size_t MTU = 1200, PACKETS = 100, COMMANDS = 32, LONGEST = 32;

struct Bytes {
    const unsigned char *data;
    size_t size;
};

template <unsigned FLAGS>
struct Neap {
    unsigned char buffer[MTU], packet[MTU];
    neap_records records;

    Neap() {
        neap_desc desc{};
        desc.buffer = buffer;
        desc.size = MTU;
        desc.flags = FLAGS;
        require(neap_records_init(&records, &desc));
    }
    void start() { neap_records_reset(&records); }
    void *add(size_t size) { return neap_records_add(&records, size, 1, nullptr); }
    Bytes finish() {
        size_t size;
        require(neap_records_pack(&records, packet, MTU, &size));
        return {packet, size};
    }
    template <class Visit>
    static void read(Bytes received, const uint32_t *order, Visit visit) {
        neap_records_view view;
        if (neap_records_open(&view, received.data, received.size) != NEAP_OK)
            refused();
        for (uint32_t i = 0, count = neap_records_view_count(&view); i < count; i++) {
            size_t size;
            const void *command = neap_records_view_get(&view, order[i], &size);
            if (!command)
                refused();
            visit(Bytes{static_cast<const unsigned char *>(command), size});
        }
    }
};

// The least that does the job: each command follows its length. The reader builds the index.
struct LengthFirst {
    unsigned char packet[MTU];
    size_t top = 0;

    void start() { top = 0; }
    void *add(size_t size) {
        if (size + 2 > MTU - top)
            return nullptr;
        auto length = uint16_t(size);
        std::memcpy(packet + top, &length, 2);
        top += 2 + size;
        return packet + top - size;
    }
    Bytes finish() const { return {packet, top}; }
    template <class Visit>
    static void read(Bytes received, const uint32_t *order, Visit visit) {
        Bytes commands[MTU / 2];
        size_t count = 0;
        for (size_t at = 0; at < received.size; at += 2 + commands[count++].size) {
            uint16_t length;
            if (received.size - at < 2)
                refused();
            std::memcpy(&length, received.data + at, 2);
            if (received.size - at - 2 < length)
                refused();
            commands[count] = {received.data + at + 2, length};
        }
        for (size_t i = 0; i < count; i++)
            visit(commands[order[i]]);
    }
};

#if HAVE_FLATBUFFERS
// A vector of byte vectors, from a builder that is reused.
struct FlatBuffers {
    using Command = flatbuffers::Vector<uint8_t>;
    using Commands = flatbuffers::Vector<flatbuffers::Offset<Command>>;
    flatbuffers::FlatBufferBuilder builder{2 * MTU};
    flatbuffers::Offset<Command> offsets[COMMANDS];
    size_t count = 0;

    void start() {
        builder.Clear();
        count = 0;
    }
    void *add(size_t size) {
        uint8_t *command;
        offsets[count++] = builder.CreateUninitializedVector(size, &command);
        return command;
    }
    Bytes finish() {
        builder.Finish(builder.CreateVector(offsets, count));
        return {builder.GetBufferPointer(), builder.GetSize()};
    }
    template <class Visit>
    static void read(Bytes received, const uint32_t *order, Visit visit) {
        flatbuffers::Verifier verifier(received.data, received.size);
        if (!verifier.VerifyOffset(0))
            refused();
        const auto *commands = flatbuffers::GetRoot<Commands>(received.data);
        if (!verifier.VerifyVector(commands))
            refused();
        for (uint32_t i = 0; i < commands->size(); i++)
            if (!verifier.VerifyVector(commands->Get(i)))
                refused();
        for (uint32_t i = 0; i < commands->size(); i++)
            visit(Bytes{commands->Get(order[i])->data(), commands->Get(order[i])->size()});
    }
};
#endif

template <class Writer>
Bytes write_packet(Writer &writer, const uint32_t *sizes) {
    static const unsigned char text[LONGEST] = {1};
    writer.start();
    for (size_t i = 0; i < COMMANDS; i++)
        std::memcpy(use(writer.add(sizes[i])), opaque(text), sizes[i]);
    return writer.finish();
}

std::vector<uint32_t> command_sizes() {
    return random_numbers(PACKETS * COMMANDS, 4, LONGEST);
}

template <class Format>
struct Write {
    void operator()(Run &run) const {
        std::vector<uint32_t> sizes = command_sizes();
        Format format;
        while (run.again())
            run.time(sizes.size(), [&] {
                for (size_t i = 0; i < PACKETS; i++)
                    keep(opaque(write_packet(*opaque(&format), &sizes[i * COMMANDS]).data));
            });
    }
};

template <class Format>
struct Read {
    void operator()(Run &run) const {
        std::vector<uint32_t> sizes = command_sizes(), order = shuffled(COMMANDS);
        std::vector<std::vector<unsigned char>> packets;
        Format format;
        for (size_t i = 0; i < PACKETS; i++) {
            Bytes packet = write_packet(format, &sizes[i * COMMANDS]);
            packets.emplace_back(packet.data, packet.data + packet.size);
        }
        while (run.again())
            run.time(sizes.size(), [&] {
                uint64_t sum = 0;
                for (const auto &packet : packets)
                    Format::read({packet.data(), packet.size()}, order.data(),
                                 [&](Bytes command) { sum += command.size + command.data[0]; });
                run.checksum = sum;
            });
    }
};

template <template <class> class Work>
Row &add_formats(Row &row) {
    row.add("neap records", Work<Neap<NEAP_ONE_THREAD>>()).add("plain, length first", Work<LengthFirst>());
#if HAVE_FLATBUFFERS
    return row.add("FlatBuffers", Work<FlatBuffers>());
#else
    return row.add_missing("FlatBuffers", "libflatbuffers-dev");
#endif
}

} // namespace

void bench::define(Suite &suite) {
    add_formats<Write>(
        suite.row("records/write", "Packets of 32 commands of 4-32 B, made ready to send; for each command."))
        .add("neap records, any thread", Write<Neap<0>>())
        .unequal(
            "neap copies its records into the packet, where the others build in place. Length-first bytes "
            "have no index, which their reader must build.");
    add_formats<Read>(
        suite.row("records/read", "Check those packets, then read by index; for each command."));
}
