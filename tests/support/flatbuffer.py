"""Writes a FlatBuffer. A table is {field number: value}, and a value is a table, a list of tables, text, bytes, or
(`struct` code, number or list of numbers)."""

import struct


def flatbuffer(root, identifier):
    data = bytearray(b"\0\0\0\0" + identifier)

    def align(size, ahead=0):
        data.extend(bytes(-(len(data) + ahead) % size))

    def point(place, value):
        target = write(value)
        data[place : place + 4] = struct.pack("<I", target - place)

    def vector(count, content):
        align(16, ahead=4)
        data.extend(struct.pack("<I", count) + content + b"\0")
        return len(data) - len(content) - 5

    def write(value):
        if isinstance(value, str | bytes):
            content = value.encode() if isinstance(value, str) else value
            return vector(len(content), content)
        if isinstance(value, tuple):
            return vector(len(value[1]), struct.pack(f"<{len(value[1])}{value[0]}", *value[1]))
        if isinstance(value, list):
            start = vector(len(value), bytes(4 * len(value)))
            for number, item in enumerate(value):
                point(start + 4 + 4 * number, item)
            return start
        fields = max(value, default=-1) + 1
        offsets = [8 + 8 * field if field in value else 0 for field in range(fields)]
        align(2)
        vtable = len(data)
        data.extend(struct.pack(f"<{2 + fields}H", 4 + 2 * fields, 8 + 8 * fields, *offsets))
        align(8)
        start = len(data)
        data.extend(struct.pack("<i", start - vtable) + bytes(4 + 8 * fields))
        for field, member in value.items():
            if isinstance(member, tuple) and not isinstance(member[1], list):
                struct.pack_into(f"<{member[0]}", data, start + offsets[field], member[1])
            else:
                point(start + offsets[field], member)
        return start

    point(0, root)
    return bytes(data)
