package kindling;

import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A piece of the plan that one worker evaluates. Only the worker can read the plan itself. */
final class Fragment implements Serializable {
  final String key;
  final boolean writesShuffle;
  final boolean writesBlock;
  final Input[] inputs;
  /** The plan, under {@link #key}, and its closures. A worker asks for those that it lacks. */
  final Map<String, byte[]> blobs = new HashMap<String, byte[]>();

  Fragment(Frame definition, Input[] inputs) {
    this.inputs = inputs;
    writesShuffle = definition.integer("reducers") > 0;
    writesBlock = definition.map("level") != null;
    List keys = definition.list("keys");
    key = (String) keys.get(0);
    for (int i = 0; i < keys.size(); i++) blobs.put((String) keys.get(i), definition.parts[i]);
  }
}
