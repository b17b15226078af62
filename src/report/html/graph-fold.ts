import type { Finding, ObjectSummary, Report } from '../../analyze/report.ts';
import { groupBy } from '../../kube/collections.ts';
import { idOf } from '../../kube/ref.ts';
import { foldChain, STATE_ORDER } from '../wording.ts';

export interface FoldedNode {
  /** Several objects share a kind and a state. */
  members: [ObjectSummary, ...ObjectSummary[]];
  role: 'cause' | 'path' | 'other';
}

export interface FoldedEdge {
  from: FoldedNode;
  to: FoldedNode;
  via: string;
  onPath: boolean;
}

const DRAWN_KINDS = /^(?:Kustomization|HelmRelease|(?:Git|OCI|Helm)Repository|Bucket|ExternalArtifact)$/;
const TRACED_FINDINGS = 6;
const TRACED_LINKS = 7;
const UNFOLDED_NODES = 20;
const UNFOLDED_PEERS = 4;

/** Reduces a cluster of any size to a few dozen nodes: the paths to the causes, and the rest by kind and state. */
export function foldGraph({ details, findings }: Report): { nodes: FoldedNode[]; edges: FoldedEdge[] } {
  const traced = findings.filter(({ severity }) => severity !== 'info').slice(0, TRACED_FINDINGS);
  const nodes = nodesOf(details.objects, rolesIn(traced));
  const nodeOf = new Map(nodes.flatMap((node) => node.members.map(({ ref }) => [idOf(ref), node] as const)));
  const edges = new Map<string, FoldedEdge>();

  function connect(fromId: string, toId: string, via: string, onPath: boolean): void {
    const [from, to] = [nodeOf.get(fromId), nodeOf.get(toId)];
    if (!from || !to || from === to) return;
    const key = `${idOf(from.members[0].ref)} ${idOf(to.members[0].ref)}`;
    if (!edges.has(key)) edges.set(key, { from, to, via, onPath });
  }

  for (const { chain } of traced) {
    for (const [position, link] of chain.entries()) {
      const above = chain[position - 1];
      if (above) connect(idOf(above), idOf(link), link.via ?? '', true);
    }
  }
  const ids = details.objects.map(({ ref }) => idOf(ref));
  const needsOf = groupBy(details.edges, ({ from }) => from);
  for (const { from, to, via } of details.edges) {
    // A HelmChart is drawn only on a path: otherwise its release points straight at the repository.
    const hiddenChart = details.objects[to]?.ref.kind === 'HelmChart' && !nodeOf.has(ids[to] ?? '');
    const targets = hiddenChart ? (needsOf.get(to) ?? []).map((edge) => edge.to) : [to];
    for (const target of targets) connect(ids[from] ?? '', ids[target] ?? '', via, false);
  }
  return { nodes, edges: [...edges.values()] };
}

function rolesIn(findings: Finding[]): Map<string, FoldedNode['role']> {
  const links = findings.flatMap(({ chain }) => foldChain(chain, TRACED_LINKS).flatMap(({ ref }) => ref ?? []));
  return new Map([
    ...links.map((link) => [idOf(link), 'path'] as const),
    ...findings.map(({ cause }) => [idOf(cause), 'cause'] as const),
  ]);
}

function nodesOf(objects: ObjectSummary[], roles: Map<string, FoldedNode['role']>): FoldedNode[] {
  const nodes: FoldedNode[] = [];
  const peers = new Map<string, FoldedNode['members']>();
  for (const object of objects) {
    const role = roles.get(idOf(object.ref));
    const key = `${object.ref.kind} ${object.state}`;
    if (role) nodes.push({ members: [object], role });
    else if (!object.flux || !DRAWN_KINDS.test(object.ref.kind)) continue;
    else if (peers.has(key)) peers.get(key)?.push(object);
    else peers.set(key, [object]);
  }
  const rank = ([{ state }]: FoldedNode['members']) => STATE_ORDER.indexOf(state);
  const groups = [...peers.values()].sort((a, b) => rank(a) - rank(b) || a.length - b.length);
  let room = UNFOLDED_NODES - nodes.length;
  const allFit = groups.reduce((sum, members) => sum + members.length, 0) <= room;
  for (const members of groups) {
    const unfolded = allFit || members.length <= Math.min(UNFOLDED_PEERS, room);
    if (unfolded) nodes.push(...members.map((member): FoldedNode => ({ members: [member], role: 'other' })));
    else nodes.push({ members, role: 'other' });
    room -= unfolded ? members.length : 1;
  }
  return nodes;
}
