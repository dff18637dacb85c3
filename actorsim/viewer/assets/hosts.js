// Reading the records of the network: hosts, connections, packets and crashes.

import { closeSpan } from "./lane.js";
import { isTrouble } from "./records.js";

/** Tasks that belong to no actor run on the default host. */
function peerOf(replay, { peer }) {
  return replay.named.get(peer) ?? (peer === "localhost" ? replay.model : undefined);
}

function addressOf({ peer, port }) {
  return `${peer}:${port}`;
}

function readPacket(replay, recipient, record) {
  const [{ t }, sender] = [record, peerOf(replay, record)];
  if (sender) replay.messages.push({ t, sent: t, sender, recipient, isDropped: isTrouble(record) });
}

export const HOST_READERS = {
  host(replay, actor, { address }) {
    actor.address = address;
  },
  listen(replay, actor, record) {
    const label = `${record.protocol} port ${record.port}`;
    actor.replaceSpan(label, "port", label, record);
  },
  unlisten(replay, actor, record) {
    actor.replaceSpan(`${record.protocol} port ${record.port}`, "port", undefined, record);
  },
  connect(replay, actor, record) {
    const span = replay.open(actor, "attempt", `connecting to ${addressOf(record)}`, record);
    replay.tie("attempt", span, actor, peerOf(replay, record));
  },
  accept(replay, server, { t, connection }) {
    const attempt = replay.spans.get(connection);
    if (attempt?.end !== Infinity) return;
    const { actor, record } = attempt;
    closeSpan(attempt, t, "accepted");
    const span = replay.open(actor, "connection", addressOf(record), { ...record, t });
    replay.tie("connection", span, actor, server);
  },
  disconnect(replay, actor, record) {
    // Both ends log a disconnect, but only the client has the span.
    const span = replay.spans.get(record.connection);
    if (span?.actor === actor) closeSpan(span, record.t, record.reason);
    endStall(actor, record);
  },
  stall(replay, actor, record) {
    const label = `stalled to ${record.peer}`;
    const span = actor.replaceSpan(`stall ${record.connection}`, "fault", label, record, "stall");
    replay.tie("stall", span, actor, peerOf(replay, record));
  },
  resume: (replay, actor, record) => endStall(actor, record),
  data: readPacket,
  datagram: readPacket,
  crash(replay, actor, record) {
    actor.replaceSpan("crash", "fault", "crashed", record);
    actor.isCrashed.set(record.t, true);
  },
  restart(replay, actor, record) {
    actor.replaceSpan("crash", "fault", undefined, record);
    actor.isCrashed.set(record.t, false);
  },
};

function endStall(actor, record) {
  actor.replaceSpan(`stall ${record.connection}`, "fault", undefined, record);
}

/** If no actor has a position, lay out the hosts, and all who send or receive, in a circle. */
export function layOutHosts({ actors, model, messages }) {
  const everyone = [...actors, model];
  if (everyone.some(({ motion }) => motion.keys.length)) return false;
  const isHost = ({ address, isCrashed }) => address || isCrashed.keys.length;
  if (!everyone.some(isHost)) return false;
  const talkers = new Set(messages.flatMap(({ sender, recipient }) => [sender, recipient]));
  const placed = everyone.filter((actor) => isHost(actor) || talkers.has(actor));
  placed.forEach((actor, index) => {
    const angle = (2 * Math.PI * index) / placed.length;
    actor.motion.set(actor.born, [-1.6 * Math.cos(angle), Math.sin(angle)]);
    actor.isLaidOut = true;
  });
  return true;
}
