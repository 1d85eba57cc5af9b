/** Ways to draw a coordinate that are hard on the grid, or on sums. */
export const COORDINATES = {
  uniform: (random) => random() - 0.5,
  "few values, with exact ties": (random) => Math.floor(random() * 3),
  "long tails": (random) => Math.tan(Math.PI * random()),
  "rare outliers": (random) => (random() < 0.01 ? 10 ** (random() * 12) : 1) * (random() - 0.5),
};
