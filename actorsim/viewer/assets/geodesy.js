// Geodesics on the WGS84 ellipsoid, by Vincenty's series. Points are in degrees, azimuths in
// radians, and lengths in metres.

const { sin, cos, tan, atan, atan2, hypot, abs, PI } = Math;
export const RADIAN = PI / 180;
const FLATTENING = 1 / 298.257223563;
const POLAR_RADIUS = 6378137 * (1 - FLATTENING);
const ECCENTRICITY_SQUARED = 1 / (1 - FLATTENING) ** 2 - 1;

/** `value`, less the nearest multiple of `period`. Half a period keeps its sign. */
export function nearestTurn(value, period) {
  const rest = value % period;
  return abs(rest) > period / 2 ? rest - Math.sign(rest) * period : rest;
}

function reducedLatitude(latitude) {
  const angle = atan((1 - FLATTENING) * tan(latitude * RADIAN));
  return [sin(angle), cos(angle)];
}

/** How a geodesic differs from its great circle. `middle` is the cosine of twice its mid-arc. */
function corrections(sinEquator, arc, middle) {
  const cosSquared = 1 - sinEquator ** 2;
  const u = cosSquared * ECCENTRICITY_SQUARED;
  const a = 1 + (u / 16384) * (4096 + u * (-768 + u * (320 - 175 * u)));
  const b = (u / 1024) * (256 + u * (-128 + u * (74 - 47 * u)));
  const c = (FLATTENING / 16) * cosSquared * (4 + FLATTENING * (4 - 3 * cosSquared));
  const bend = cos(arc) * (2 * middle ** 2 - 1);
  return {
    radius: POLAR_RADIUS * a,
    inArc: b * sin(arc) * (middle + (b / 4) * bend),
    inLongitude: (1 - c) * FLATTENING * sinEquator * (arc + c * sin(arc) * (middle + c * bend)),
  };
}

/** The azimuth and length of the shortest way. Between near antipodes it is only close. */
export function geodesic(from, to) {
  const [[sin1, cos1], [sin2, cos2]] = [reducedLatitude(from[0]), reducedLatitude(to[0])];
  const apart = nearestTurn(to[1] - from[1], 360) * RADIAN;
  for (let turn = apart, round = 0; ; round++) {
    const [east, north] = [cos2 * sin(turn), cos1 * sin2 - sin1 * cos2 * cos(turn)];
    const azimuth = atan2(east, north);
    const arc = atan2(hypot(east, north), sin1 * sin2 + cos1 * cos2 * cos(turn));
    const middle = cos(2 * atan2(sin1, cos1 * cos(azimuth)) + arc);
    const { radius, inArc, inLongitude } = corrections(cos1 * sin(azimuth), arc, middle);
    const next = apart + inLongitude;
    if (abs(next - turn) < 1e-13 || abs(next) > PI || round > 100) {
      return { azimuth, length: radius * (arc - inArc) };
    }
    turn = next;
  }
}

export function destination([latitude, longitude], azimuth, length) {
  const [sin1, cos1] = reducedLatitude(latitude);
  const [sinEquator, start] = [cos1 * sin(azimuth), atan2(sin1, cos1 * cos(azimuth))];
  let [arc, found] = [length / POLAR_RADIUS, null];
  for (let round = 0; round < 4; round++) {
    found = corrections(sinEquator, arc, cos(2 * start + arc));
    arc = length / found.radius + found.inArc;
  }
  const up = sin1 * cos(arc) + cos1 * sin(arc) * cos(azimuth);
  const out = hypot(sinEquator, sin1 * sin(arc) - cos1 * cos(arc) * cos(azimuth));
  const turn = atan2(sin(arc) * sin(azimuth), cos1 * cos(arc) - sin1 * sin(arc) * cos(azimuth));
  return [
    atan2(up, (1 - FLATTENING) * out) / RADIAN,
    nearestTurn(longitude + (turn - found.inLongitude) / RADIAN, 360),
  ];
}
