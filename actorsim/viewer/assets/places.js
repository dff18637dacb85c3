// Drawing the stage's places, and the named nodes of maps.

import { fillDisc } from "./canvas.js";
import { theme } from "./palette.js";

const PLACES_NAMED = 500;
const NODES_NAMED = 40;

export function drawPlaces({ pen, camera, replay, labels, floors }) {
  const inSight = (named) => named
    .map(([name, position]) => ({ name, point: camera.toScreen(position) }))
    .filter(({ point: [x, y] }) => x >= 0 && y >= 0 && x <= camera.width && y <= camera.height);
  const places = inSight(replay.places);
  for (const { point: [x, y] } of places) {
    pen.beginPath();
    pen.roundRect(x - 9, y - 9, 18, 18, 4);
    Object.assign(pen, { fillStyle: theme.grid, strokeStyle: theme.muted, lineWidth: 1 });
    pen.fill();
    pen.stroke();
  }
  for (const { name, point } of places.slice(0, PLACES_NAMED)) {
    labels.add(name, point, theme.muted, { isBelow: true, isBold: true });
  }
  const nodes = inSight(floors.flatMap(({ named }) => named));
  for (const { name, point } of nodes.length > NODES_NAMED ? [] : nodes) {
    if (places.some((place) => place.name === name)) continue;
    fillDisc(pen, ...point, 2.5, theme.muted);
    labels.add(name, point, theme.muted, { isBelow: true });
  }
}
