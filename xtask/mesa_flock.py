"""Print the median seconds of one step of a flock in Mesa: mesa_flock.py COUNT METERS."""

import statistics
import sys
import time

import numpy as np
from mesa import Model
from mesa.experimental.continuous_space import ContinuousSpace, ContinuousSpaceAgent


def main(count: int, side_meters: float) -> None:
    model = Model(rng=0)
    space = ContinuousSpace([[-1, side_meters + 1]] * 2, random=model.random, n_agents=count)
    boids = [ContinuousSpaceAgent(space, model) for _ in range(count)]
    for index, boid in enumerate(boids):
        boid.position = model.rng.random(2) * side_meters
        boid.velocity = np.array([np.cos(index), np.sin(index)])

    def step() -> float:
        start = time.perf_counter()
        for boid in boids:
            others, distances = boid.get_neighbors_in_radius(1.0)
            total = sum((others[index].velocity for index in np.argsort(distances)[:8]), boid.velocity + 1e-6)
            boid.velocity = total / np.linalg.norm(total)
            boid.position += 0.01 * boid.velocity
        return time.perf_counter() - start

    print(statistics.median(step() for _ in range(3)))


if __name__ == "__main__":
    main(int(sys.argv[1]), float(sys.argv[2]))
