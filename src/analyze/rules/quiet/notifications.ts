// An Alert has no status that would show any of this.
import type { FluxKinds, FluxObject, ObjectReference } from '../../../flux/objects.ts';
import { referencesOf } from '../../../flux/references.ts';
import { lastSeen } from '../../../kube/events.ts';
import { labelOf, refOf } from '../../../kube/ref.ts';
import { selects } from '../../../kube/selector.ts';
import { act, kubectl, look } from '../../advice/commands.ts';
import { fromEvent, fromLog, fromObject } from '../../advice/evidence.ts';
import { changeSteps } from '../../advice/git.ts';
import { list, present, quote, sentences } from '../../advice/prose.ts';
import type { Cluster } from '../../cluster.ts';
import type { Fault, Rule } from '../../fault.ts';
import { controllerFor, controllersOf, errorsLoggedBy } from '../../model/controllers.ts';
import { isSuspended } from '../../model/failure.ts';
import { missingReferencesOf } from '../../model/missing.ts';
import { RECENT, SETTLING } from '../../model/patience.ts';

type Alert = FluxKinds['Alert'];

const watchEvents = (object: FluxObject) =>
  look('After the next event, check that no new warning appears.', kubectl('events --for', object));

function whyUnmatched(cluster: Cluster, alert: Alert, source: ObjectReference): string | undefined {
  const { kind = '', name, namespace = alert.metadata.namespace, matchLabels } = source;
  if (namespace === '*')
    return "uses '*' as the namespace. The wildcard works only for names; a namespace is compared literally";
  if (
    namespace !== alert.metadata.namespace &&
    controllerFor(cluster, alert)?.flags.get('no-cross-namespace-refs') === 'true'
  ) {
    return 'is in another namespace, and the controller runs with `--no-cross-namespace-refs`';
  }
  const ofKind = cluster.ofKind(kind);
  const matches = ({ metadata }: (typeof ofKind)[number]) =>
    metadata.namespace === namespace &&
    (name === '*' ? selects({ matchLabels }, metadata.labels) : metadata.name === name);
  if (!cluster.covers(kind, undefined, namespace) || ofKind.some(matches)) return undefined;
  const elsewhere = [
    ...new Set(
      ofKind
        .filter(({ metadata }) => name === '*' || metadata.name === name)
        .map(({ metadata }) => metadata.namespace ?? ''),
    ),
  ].filter((other) => other !== namespace);
  if (name === '*' && elsewhere.length === 0 && !matchLabels) return undefined;
  return `matches no object in namespace ${namespace}${elsewhere.length > 0 ? `; such objects exist only in ${list(elsewhere)}` : ''}`;
}

function unmatchedSources(cluster: Cluster, alert: Alert): Fault[] {
  const sources = alert.spec?.eventSources ?? [];
  const unmatched = sources.flatMap((source) =>
    present(whyUnmatched(cluster, alert, source)).map((why) => ({ source, why })),
  );
  const [first] = unmatched;
  if (!first) return [];
  const isDeaf = unmatched.length === sources.length;
  return [
    {
      code: 'alert-matches-nothing',
      cause: refOf(alert),
      severity: isDeaf || unmatched.some(({ source }) => source.namespace === '*') ? 'warning' : 'info',
      role: 'aside',
      title: `${labelOf(alert)} ${isDeaf ? 'can never fire: its event sources match nothing' : 'has an event source that matches nothing'}`,
      explanation: [
        `Its event source ${first.source.kind} ${first.source.name} ${first.why}. Events that no Alert matches are discarded without an error, so the Provider is never tried for them.`,
      ],
      evidence: unmatched
        .slice(0, 3)
        .map(({ source }) => fromObject(cluster, alert, `spec.eventSources: ${JSON.stringify(source)}`)),
      steps: changeSteps(
        cluster,
        alert,
        'In `spec.eventSources`, list each real namespace in an entry of its own, with names or labels that exist there',
      ),
      verify: watchEvents(alert),
    },
  ];
}

const DELIVERY_HINTS: [RegExp, string][] = [
  [
    /\b40[13]\b|unauthori|invalid_(?:auth|token)|token/i,
    'The service refuses the credential: renew the token in its Secret.',
  ],
  [/\b(?:404|410)\b|not_found|no_service/, 'The service no longer knows that address or channel: correct it.'],
  [/x509|tls:/, "The service's certificate is not trusted: give the Provider its CA in `certSecretRef`."],
  [
    /dial tcp|lookup|timeout|deadline/,
    'The controller cannot reach the service: check DNS, the proxy and egress rules.',
  ],
];

function failedDelivery(cluster: Cluster, alert: Alert): Fault[] {
  const event = cluster
    .eventsOf(alert)
    .find((each) => each.type === 'Warning' && cluster.ageOf(lastSeen(each)) < RECENT);
  const provider = cluster.findFlux(referencesOf(alert).find(({ role }) => role === 'provider')?.ref);
  const message = event?.message ?? '';
  // A warning from before the Provider or its Secret was made is history.
  const needs = provider ? [provider, ...referencesOf(provider).flatMap(({ ref }) => cluster.find(ref) ?? [])] : [];
  const isOutdated =
    event && needs.some(({ metadata }) => cluster.ageOf(metadata.creationTimestamp) < cluster.ageOf(lastSeen(event)));
  if (!event || !provider || isOutdated || missingReferencesOf(cluster, provider).length > 0) return [];
  const culprit = event.reason === 'InvalidConfig' ? alert : provider;
  const hint = DELIVERY_HINTS.find(([pattern]) => pattern.test(message))?.[1];
  const isOneOff =
    (event.count ?? 1) === 1 &&
    /\b50[234]\b|\b429\b|timeout|deadline/.test(message) &&
    cluster.eventsOf(alert).length === 1;
  return [
    {
      code: 'notification-failed',
      cause: refOf(culprit),
      severity: isOneOff ? 'info' : 'warning',
      state: 'cannot deliver',
      title: `${labelOf(culprit)} fails to deliver notifications`,
      explanation: [
        sentences(
          `Notifications of ${labelOf(alert)} are lost: ${quote(message)}.`,
          'Neither an Alert nor a Provider has a status, so only this event shows it.',
        ),
      ],
      evidence: [fromEvent(cluster, event)],
      touches: [refOf(alert)],
      steps: present(
        hint && act(hint),
        ...changeSteps(
          cluster,
          culprit,
          `Check the ${culprit === alert ? 'filters' : 'type, address, channel and Secret'} of ${labelOf(culprit)}`,
        ),
      ),
      verify: watchEvents(alert),
    },
  ];
}

function undeliveredEvents(cluster: Cluster): Fault[] {
  return controllersOf(cluster).flatMap((controller): Fault[] => {
    const errors = errorsLoggedBy(cluster, controller).filter(
      ({ text, time }) => text.includes('unable to record event') && cluster.ageOf(time) < RECENT / 2,
    );
    const [latest] = errors;
    const receiver = controllersOf(cluster).find(({ component }) => component === 'notification-controller');
    const hasSettled =
      receiver?.isUp &&
      receiver.pods.every(
        ({ metadata }) => cluster.ageOf(metadata.creationTimestamp) > cluster.ageOf(latest?.time) + SETTLING,
      );
    if (!latest || errors.length < 2 || !hasSettled) return [];
    return [
      {
        code: 'notification-failed',
        cause: refOf(controller.deployment),
        role: 'aside',
        title: `${labelOf(controller.deployment)} cannot hand its events to notification-controller`,
        explanation: [
          `It posts each event to \`--events-addr\` (${controller.flags.get('events-addr') ?? 'unset'}), and that fails: ${quote(latest.text)}. So no Alert fires for its objects.`,
        ],
        evidence: [fromLog(latest)],
        touches: cluster.flux('Alert').map(refOf),
        signature: 'events',
        steps: changeSteps(
          cluster,
          controller.deployment,
          "Check the namespace and cluster domain in `--events-addr`, NO_PROXY, and the NetworkPolicies of Flux's namespace",
        ),
      },
    ];
  });
}

export const notifications: Rule = {
  subject: 'notifications',
  codes: ['alert-matches-nothing', 'notification-failed'],
  check(cluster) {
    const alerts = cluster.flux('Alert').filter((alert) => !isSuspended(alert));
    return [
      ...alerts.flatMap((alert) => [...unmatchedSources(cluster, alert), ...failedDelivery(cluster, alert)]),

      ...(alerts.length > 0 ? undeliveredEvents(cluster) : []),
    ];
  },
};
