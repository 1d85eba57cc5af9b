"""Times trivial cells in any kernel. Usage: python3 time_cells.py KERNEL_ARGV..."""
import json
import re
import statistics
import sys
import time

from jupyter_client import KernelManager
from jupyter_client.kernelspec import KernelSpec

manager = KernelManager()
manager._kernel_spec = KernelSpec(argv=sys.argv[1:], language="typescript")
manager.start_kernel()
client = manager.client()
client.start_channels()
client.wait_for_ready(60)

times, printed = [], []
for count in range(306):
    messages = []
    start = time.perf_counter()
    client.execute_interactive(f"const v{count} = {count}; console.log(v{count} + 1)", output_hook=messages.append)
    times.append((time.perf_counter() - start) * 1000)
    printed.append(re.sub(r"\x1b\[\d+m", "", "".join(message["content"].get("text", "") for message in messages)))
manager.shutdown_kernel(now=True)

for count in (10, 300):
    around = statistics.median(times[count - 5 : count + 6])
    print(json.dumps({"workload": str(count), "ms": around, "check": int(printed[count])}))
