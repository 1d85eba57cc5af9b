package kindling;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A message to or from Node: JSON fields and binary parts. frame.ts describes the layout. */
final class Frame {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final byte[] PADDING = new byte[8];

  private final Map<String, Object> fields;
  byte[][] parts = new byte[0][];

  Frame(String type) {
    fields = new HashMap<String, Object>();
    fields.put("type", type);
  }

  /** The inverse of {@link #encode}. */
  Frame(byte[][] sections) throws IOException {
    fields = (Map) JSON.readValue(sections[0], Map.class);
    parts = (byte[][]) Arrays.copyOfRange(sections, 1, sections.length);
  }

  Frame with(String name, Object value) {
    fields.put(name, value);
    return this;
  }

  Frame carrying(byte[][] parts) {
    this.parts = parts;
    return this;
  }

  String type() {
    return text("type");
  }

  String text(String name) {
    return (String) fields.get(name);
  }

  long number(String name) {
    return ((Number) fields.get(name)).longValue();
  }

  int integer(String name) {
    return ((Number) fields.get(name)).intValue();
  }

  boolean flag(String name) {
    return Boolean.TRUE.equals(fields.get(name));
  }

  List list(String name) {
    return (List) fields.get(name);
  }

  Map map(String name) {
    return (Map) fields.get(name);
  }

  byte[][] encode() throws IOException {
    byte[][] sections = new byte[parts.length + 1][];
    sections[0] = JSON.writeValueAsBytes(fields);
    System.arraycopy(parts, 0, sections, 1, parts.length);
    return sections;
  }

  void write(DataOutputStream out) throws IOException {
    byte[][] sections = encode();
    int tableBytes = 4 + 4 * sections.length;
    long size = tableBytes + padding(tableBytes);
    for (byte[] section : sections) size += section.length + padding(section.length);
    out.writeLong(size);
    out.writeInt(sections.length);
    for (byte[] section : sections) out.writeInt(section.length);
    out.write(PADDING, 0, padding(tableBytes));
    for (byte[] section : sections) {
      out.write(section);
      out.write(PADDING, 0, padding(section.length));
    }
    out.flush();
  }

  static Frame read(DataInputStream in) throws IOException {
    byte[] ignored = new byte[8];
    in.readLong();
    byte[][] sections = new byte[in.readInt()][];
    for (int i = 0; i < sections.length; i++) sections[i] = new byte[in.readInt()];
    in.readFully(ignored, 0, padding(4 + 4 * sections.length));
    for (byte[] section : sections) {
      in.readFully(section);
      in.readFully(ignored, 0, padding(section.length));
    }
    return new Frame(sections);
  }

  private static int padding(int length) {
    return -length & 7;
  }
}
