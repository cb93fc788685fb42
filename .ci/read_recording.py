"""Reads frames and events as docs/format.md says, and compares them with what `sim` exports.

python .ci/read_recording.py RECORDING...
"""

import csv
import struct
import subprocess
import sys
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path

START, FRAME, EVENTS = 0, 5, 6
RADII, IMAGES = 3, 5
DETAILS = {0: 1, 2: 8, 3: 2}


def records(data: bytes) -> Iterator[tuple[int, float, bytes]]:
    assert data[:8] == b"\x89REPRISE"
    offset = 20
    while offset + 44 <= len(data):
        _, kind, _, _, length, _, time, _, crc = struct.unpack_from("<HBBIQQdQI", data, offset)
        end = offset + 44 + length
        if end + 4 > len(data):
            return
        payload = data[offset + 44 : end]
        assert crc == zlib.crc32(data[offset : offset + 40])
        assert data[end : end + 4] == struct.pack("<I", zlib.crc32(payload))
        yield kind, time, payload
        offset = end + 4


def listed(payload: bytes, place: int) -> tuple[int, int]:
    offset, count = struct.unpack_from("<qQ", payload, place)
    return place + offset, count


def as_float(bits: int) -> float:
    return float(struct.unpack("<d", struct.pack("<Q", bits % 2**64))[0])


def wrapped(value: int) -> int:
    return (value + 2**31) % 2**32 - 2**31


class Columns:
    def __init__(self, payload: bytes, place: int) -> None:
        start, count = listed(payload, place)
        self.rest = iter(payload[start : start + count])

    def varint(self) -> int:
        byte = next(self.rest)
        return byte if byte < 128 else byte - 128 + (self.varint() << 7)

    def bits(self) -> Iterator[int]:
        stream = [next(self.rest) for _ in range(self.varint())]
        return (byte >> place & 1 for byte in stream for place in range(8))

    def column(self) -> list[int]:
        count = self.varint()
        form = next(self.rest) if count else 1
        if form == 0:
            return [self.varint()] * count
        if form == 1:
            return [self.varint() for _ in range(count)]
        pairs = [next(self.rest) for _ in range((next(self.rest) + 1) // 2)]
        lengths = [length for pair in pairs for length in (pair & 15, pair >> 4)]
        table, code, last = {}, 0, 0
        for length, symbol in sorted((n, symbol) for symbol, n in enumerate(lengths) if n):
            code <<= length - last
            table[1 << length | code] = symbol
            code, last = code + 1, length
        symbols, low_bits, values = self.bits(), self.bits(), []
        for _ in range(count):
            code = 1
            while code not in table:
                code = code << 1 | next(symbols)
            value = table[code]
            if value >= 16:
                k = value // 2 - 5
                value = ((2 + value % 2) << k) + sum(next(low_bits) << bit for bit in range(k))
            values.append(value)
        return values

    def signed(self) -> list[int]:
        return [word >> 1 ^ -(word & 1) for word in self.column()]

    def gaps(self) -> list[int]:
        return [total - 1 for total in accumulate(gap + 1 for gap in self.column())]


@dataclass
class Body:
    sparse: list[int]
    steps: list[int] = field(default_factory=lambda: [0] * 4)
    slopes: list[int] = field(default_factory=lambda: [0] * 4)


class Block:
    def __init__(self, columns: Columns) -> None:
        self.origin = [as_float(bits) for bits in columns.column()]
        self.usual = columns.signed()
        self.bodies: dict[int, Body] = {}

    def read(self, columns: Columns, order: int, precision: float) -> Iterator[list[float]]:
        """Each body's id within the block, radius and position."""
        toggled = columns.gaps()
        for member in toggled:
            if self.bodies.pop(member, None) is None:
                self.bodies[member] = Body(list(self.usual))
        members = sorted(self.bodies)
        for sparse in range(6):
            for row, change in zip(columns.gaps(), columns.signed(), strict=True):
                if sparse != IMAGES:
                    self.bodies[members[row]].sparse[sparse] += change
        residuals, far = iter(columns.signed()), map(as_float, columns.column())
        for member in members:
            body, position = self.bodies[member], []
            for axis, origin in enumerate(self.origin):
                slope = wrapped(next(residuals) + (body.slopes[axis] if order == 2 else 0))
                steps = body.steps[axis] = wrapped(body.steps[axis] + slope)
                body.slopes[axis] = 0 if member in toggled else slope
                position.append(
                    next(far) if steps == -(2**31) else origin + steps * (2 * precision)
                )
            yield [member, as_float(body.sparse[RADII]), *position]


def read(path: str) -> tuple[list[list[float]], list[list[float]]]:
    rows, events, precision = [], [], 0.0
    blocks: dict[int, Block] = {}
    for kind, time, payload in records(Path(path).read_bytes()):
        if kind == START:
            precision = struct.unpack("<BBdQ", payload[-18:])[2]
        elif kind == FRAME:
            start, count = listed(payload, len(payload) - 16)
            for place in range(start, start + 21 * count, 21):
                number, order = struct.unpack_from("<IB", payload, place)
                columns = Columns(payload, place + 5)
                if order == 0:
                    blocks[number] = Block(columns)
                for member, *rest in blocks[number].read(columns, order, precision):
                    rows.append([time, 4096 * number + member, *rest])
        elif kind == EVENTS:
            columns = Columns(payload, len(payload) - 16)
            kinds, times, subjects, details = (columns.column() for _ in range(4))
            assert len(details) == sum(DETAILS.get(what, 0) for what in kinds)
            for bits, subject in zip(accumulate(times), subjects, strict=True):
                events.append([as_float(bits), subject])
    return rows, events


def exported(command: str, path: str) -> list[dict[str, str]]:
    text = subprocess.check_output(["sim", command, path], text=True)
    return list(csv.DictReader(text.splitlines(keepends=True)))


def main() -> None:
    for path in sys.argv[1:]:
        rows, events = read(path)
        assert events == [
            [float(row["time"]), int(row["a"] or row["input"])] for row in exported("events", path)
        ]
        wanted = ["time", "id", "radius", "x", "y", "z", "w"]
        frames = exported("export", path) if rows else []
        assert rows == [[float(row[key]) for key in wanted if key in row] for row in frames]
        assert rows or events
        print(f"ok {path}: {len(rows)} rows and {len(events)} events")


if __name__ == "__main__":
    main()
