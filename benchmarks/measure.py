"""Time one call in this process, and print the figures: `measure 'module.function(...)' SCALE`."""

import json
import resource
import sys
import time
from ast import literal_eval
from importlib import import_module

from benchmarks.common import laps


def measure(call: str, scale: float) -> dict[str, object]:
    path, _, arguments = call.partition("(")
    module, function = path.split(".")
    workload = getattr(import_module(f"benchmarks.{module}"), function)
    cpu, wall = time.process_time(), time.perf_counter()
    answer = workload(scale, *literal_eval(f"[{arguments[:-1]}]"))
    whole = time.process_time() - cpu
    kilobytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return {
        "cpu": sum(laps) if laps else whole,
        "whole": whole,
        "wall": time.perf_counter() - wall,
        "memory": kilobytes * (1 if sys.platform == "darwin" else 1024),
        "answer": answer,
        "compiled": getattr(sys.modules.get("actorsim"), "COMPILED", None),
    }


if __name__ == "__main__":
    print(json.dumps(measure(sys.argv[1], float(sys.argv[2]))))
