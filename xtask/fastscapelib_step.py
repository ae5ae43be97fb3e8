"""Print the median seconds of one fastscapelib step: fastscapelib_step.py HEIGHTS.r32 SIDE METERS."""

import statistics
import sys
import time

import fastscapelib as fs
import numpy as np


def main(path: str, side: int, size_meters: float) -> None:
    heights = np.fromfile(path, "<f4").astype(np.float64).reshape(side, side)
    grid = fs.RasterGrid.from_length([side, side], [size_meters, size_meters], fs.NodeStatus.FIXED_VALUE)
    graph = fs.FlowGraph(grid, [fs.SingleFlowRouter(), fs.MSTSinkResolver()])
    eroder = fs.SPLEroder(graph, 2e-4, 0.45, 1.0, 1e-5)
    area = np.empty_like(heights)

    def step() -> float:
        start = time.perf_counter()
        graph.update_routes(heights)
        graph.accumulate(area, 1.0)
        eroder.erode(heights, area, 200.0)
        return time.perf_counter() - start

    print(statistics.median(step() for _ in range(5)))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), float(sys.argv[3]))
