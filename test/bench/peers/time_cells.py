"""Times trivial cells in any kernel. Usage: python3 time_cells.py KERNEL_ARGV..."""
import json
import statistics
import sys
import time

from jupyter_client import KernelManager
from jupyter_client.kernelspec import KernelSpec

manager = KernelManager()
manager._kernel_spec = KernelSpec(argv=sys.argv[1:], language="typescript")
manager.start_kernel()
try:
    client = manager.client()
    client.start_channels()
    client.wait_for_ready(60)
    times = []
    for count in range(306):
        start = time.perf_counter()
        reply = client.execute(f"const v{count} = {count} + 1", reply=True, timeout=20)
        times.append((time.perf_counter() - start) * 1000)
        assert reply["content"]["status"] == "ok", reply
        # A pause, as between the cells of a person at work.
        time.sleep(0.02)

    for count in (10, 300):
        texts = []
        client.execute_interactive(
            f"console.log(`${{v{count}}}`)", timeout=20, output_hook=lambda m: texts.append(m["content"].get("text", ""))
        )
        around = statistics.median(times[count - 5 : count + 6])
        print(json.dumps({"workload": str(count), "ms": around, "check": int("".join(texts))}))
finally:
    manager.shutdown_kernel(now=True)
