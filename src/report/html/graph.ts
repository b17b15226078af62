import { Graph, layout } from '@dagrejs/dagre';
import type { Report } from '../../analyze/report.ts';
import { count } from '../../kube/count.ts';
import { oneLine, shorten } from '../../kube/printable.ts';
import { labelOf, pathOf } from '../../kube/ref.ts';
import { STATES } from '../wording.ts';
import type { Anchors } from './anchors.ts';
import { type FoldedNode, foldGraph } from './graph-fold.ts';

interface Point {
  x: number;
  y: number;
}

const NODE_HEIGHT = 44;
/** Generous averages: the text cannot be measured without a browser. */
const NAME_CHARACTER = 7.3;
const CAPTION_CHARACTER = 6.2;
const NODE_PADDING = 44;
/** A wider graph scrolls, since shrinking it to the page would make it unreadable. */
const WIDEST_TO_SHRINK = 1600;

function nodeView({ members, role }: FoldedNode, anchors: Anchors) {
  const [{ ref, state }] = members;
  const { label, mark, tone } = STATES[state];
  const folded = members.length > 1;
  const name = folded ? count(members.length, ref.kind, `${ref.kind.replace(/y$/, 'ie')}s`) : pathOf(ref);
  const shownName = shorten(oneLine(name), 34);
  const caption = folded ? label : `${shorten(ref.kind, 28)} · ${role === 'cause' ? 'cause' : label}`;
  const width = Math.ceil(
    NODE_PADDING + Math.max(shownName.length * NAME_CHARACTER, caption.length * CAPTION_CHARACTER),
  );
  return {
    name: shownName,
    caption,
    description: `${folded ? name : labelOf(ref)}: ${label}`,
    anchor: folded ? 'objects' : anchors.link(ref).anchor,
    mark: role === 'cause' && state === 'ready' ? '!' : mark,
    tone: role === 'cause' ? 'bad' : tone,
    role,
    folded,
    width,
    height: NODE_HEIGHT,
  };
}

/** Rounds the corners by curving through the middle of each segment. */
function curveThrough(points: Point[]): string {
  const at = ({ x, y }: Point) => `${Math.round(x)} ${Math.round(y)}`;
  const segments = points.map((point, position) => {
    const next = points[position + 1];
    if (position === 0 || !next) return `${position === 0 ? 'M' : 'L'}${at(point)}`;
    return `Q${at(point)} ${at({ x: (point.x + next.x) / 2, y: (point.y + next.y) / 2 })}`;
  });
  return segments.join('');
}

export function graphView(report: Report, anchors: Anchors): object | undefined {
  const { nodes, edges } = foldGraph(report);
  if (nodes.length === 0) return undefined;
  const graph = new Graph().setGraph({ rankdir: 'LR', nodesep: 14, edgesep: 6, ranksep: 36, marginx: 10, marginy: 10 });
  const idOfNode = (node: FoldedNode) => `n${nodes.indexOf(node)}`;
  // dagre writes its results into the labels that it is given.
  const boxes = nodes.map((node) => ({ ...nodeView(node, anchors), x: 0, y: 0 }));
  for (const [position, box] of boxes.entries()) graph.setNode(`n${position}`, box);
  const lines = edges.map(({ from, to, via, onPath }) => {
    const line = { via, onPath, weight: onPath ? 8 : 1, points: [] as Point[] };
    graph.setEdge(idOfNode(from), idOfNode(to), line);
    return line;
  });
  layout(graph);
  const { width = 0, height = 0 } = graph.graph();
  return {
    width: Math.ceil(width),
    height: Math.ceil(height),
    wide: width > WIDEST_TO_SHRINK,
    traced: nodes.some(({ role }) => role === 'cause'),
    nodes: boxes.map((box) => ({
      ...box,
      x: Math.round(box.x - box.width / 2),
      y: Math.round(box.y - box.height / 2),
    })),
    edges: lines
      .sort((a, b) => Number(a.onPath) - Number(b.onPath))
      .map(({ via, onPath, points }) => ({ via, role: onPath ? 'path' : 'other', curve: curveThrough(points) })),
  };
}
