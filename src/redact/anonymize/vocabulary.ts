import { FLUX_KINDS } from '../../flux/kinds.ts';

const setOf = (words: string): ReadonlySet<string> => new Set(words.trim().split(/\s+/));

/** Flux's, Helm's and Kubernetes' own words, and the public hosts. They identify nobody, so they stay everywhere. */
export const OWN_WORDS = setOf(`
  ${FLUX_KINDS.filter((kind) => /.[A-Z]|Kustomization/.test(kind))
    .join(' ')
    .toLowerCase()}
  flux flux2 fluxcd gotk toolkit controlplane controlplaneio system controller controllers manager operator source kustomize
  helm notification image reflector automation watcher leader election finalizer finalizers shard sharding
  kube kubectl kubelet kubernetes kubeconfig k8s coredns default cluster local localhost svc serviceaccount
  pods secrets configmaps services serviceaccounts namespaces nodes endpoints events persistentvolumes
  persistentvolumeclaims deployments replicasets statefulsets daemonsets jobs cronjobs ingresses
  install upgrade rollback uninstall uninstalled uninstalling test pre post hook pending deployed superseded failed
  unknown enabled disabled warn info debug error true false none all latest main master head refs heads tags
  sops age cosign notation generic aws azure gcp linux windows amd64 arm64 cpu memory masked
  http https ssh git oci tcp udp sha1 sha256 sha512 yaml yml json tar gz tgz values sh
  com io org dev github gitlab bitbucket ghcr docker quay gcr amazonaws azurecr bitnami x
`);

/** The English of error messages. A user's name may hold one too, so it is replaced only where it stands as a name. */
export const PROSE_WORDS = setOf(`
  a about accepted access account action active add added address admission affinity after again against age agent allow
  allowed already an and annotation annotations another any api app application applied apply apps archive are artifact
  artifacts as assigned at attach attempt attempts auth authentication authority authorization authorized available
  back backoff bad base batch be because been before being bind binding block blocked body bound branch bucket build
  building built but by bytes cache call calling can canceled cancelled cannot capacity cert certificate change changed
  changes character characters chart charts check checking checkout checks checksum claim class client clone closed code
  command commit complete completed condition conditions config configuration configmap configured conflict connect
  connection consist container containers content context control conversion convert copy core correct could count crd
  crds create created creating credentials cross current custom daemonset data database date deadline decode decrypt
  decryption delete deleted deleting deletion denied deny dependencies dependency deploy deployment desired detected
  detecting determine device dial did diff digest directory discovery disk dns do document does domain done down download
  drift drifted driver dry due duplicate during early egress empty encrypted end endpoint engine entry env eof ephemeral
  errors eval event evicted exceeded exceeds exec executing exhausted exist exists exit expected expired expression
  external extract failing failure failures feature fetch fetching field fields file files filter find finished first
  for forbidden force format found from garbage gate gateway generation get giving go got group groups handling
  handshake has have health healthy history hooks host hosts id identity if ignored images immediate immutable in include
  index ingress init initialized input instance instances insufficient internal interval into invalid ip is issuer it its
  job key keys kind kinds known label labels last lease length limit limited limits line list live liveness load loading
  lock locked log login logs long lookup lost low manifest manifests map mapping match matches matching max maximum may
  message metadata method metric metrics min minimum mismatch missing mode modified more mount multiple must mutate
  mutating name names namespace needs net network new next nil no node not now null number object objects observed
  occurred of off old on one only open operation option or order other out output over owner ownership package packaged
  page parse parsing pass passed password patch path permission permissions persistent ping plane pod policies policy
  port prepare present pressure previous private probe process progress progressed progressing properties property
  protection protocol provided provider provision provisioner proxy prune public pull pulled pulling push pushed query
  queue quota range rate read readiness ready reason receiver reconcile reconciler reconciliation reconciling record ref
  reference references refused regex registered registry rejected release releases remain remaining remediation remote
  remove removed render replica replicas replicaset repo repositories repository request requested requesting requests
  required reset resolve resource resources response restart restarting result retries retrieve retry retrying returned
  revision role rollout root route rule rules run running runtime scale scaled scan scheduled scheduler schema scope
  search secret security selector semver send server service set setting settings should side signature signatures
  signed since size skipped snapshot socket some space spec specified stage stale stalled start started starting startup
  state statefulset status still stopped stopping storage store stored stream strict string substitution succeeded success
  successful successfully such supported suspended sync syntax tag taint target template temporary terminated terminating
  text than that the their there this time timed timeout tls to token too transport trigger triggered try type types
  unable unauthorized unavailable unbound unchanged unexpected unhealthy unready unsupported untolerated up update updated
  upload url usage use used user username using valid validate validating validation value var variable verification
  verified verify version versions volume volumes wait waiting want warning was watch webhook were when which while will
  with without work worker would write yet you your zone
`);

const OWN_DOMAIN = String.raw`(?:[a-z\d-]{1,63}\.){0,6}(?:k8s\.io|kubernetes\.io|fluxcd\.io|fluxcd\.controlplane\.io|helm\.sh)`;

/** Fixed expressions, which stay whole even where a user has taken one of their words for a name. */
export const OWN_PHRASES = [
  String.raw`registry\.k8s\.io|node-role\.kubernetes\.io|${OWN_DOMAIN}(?:/[\w.-]{1,63})?`,
  String.raw`sh\.helm\.release\.v1|(?:apps|batch|autoscaling|policy)(?=/v\d|_[A-Z])|apis?/v1|apis/[a-z]{1,12}(?=/v\d)`,
  String.raw`(?:deployments?|replicasets?|statefulsets?|daemonsets?|jobs?|cronjobs?|[A-Z][A-Za-z]{1,20})\.(?:apps|batch)`,
  String.raw`API group \\?"(?:apps|batch|autoscaling|policy)|(?:spec|metadata|status)(?:\.[a-z][A-Za-z]{1,40}){1,8}`,
  'kubectl(?:-(?:client|side|apply|edit|patch|set|scale|rollout|create|replace|label|annotate|last|applied)){1,3}',
  'kube-(?:dns|proxy|public|node-lease|scheduler|apiserver|root-ca|api-access)|before-first-apply|default-scheduler',
  'pod-template-(?:hash|generation)|controller-(?:revision-hash|uid)|job-name|control-plane|webhook-receiver',
  'allow-(?:egress|scraping|webhooks)|before-hook-creation|hook-succeeded|pre-delete|post-delete|suspend-reason',
  'dry-run|server-side|client-side|cross-namespace|back-off|read-only|up-to-date|in-sync|ephemeral-storage|k8s-app',
  String.raw`index\.yaml|net/http|i/o|info/refs|git-(?:upload|receive)-pack|(?:requests|limits)\.(?:cpu|memory|storage)`,
  String.raw`(?:https?|no|all)_proxy|--[a-z][a-z-]{1,60}(?![a-z\d-])(?<=(?:^|[\s"'])--[a-z-]{2,61})`,
].join('|');

/** Fields whose values come from a fixed set. */
export const ENUM_FIELD =
  /^(?:kind|listKind|plural|singular|shortNames|categories|type|reason|status|phase|state|uid|v|operation|subresource|verbs|resources|provider|mode|strategy|action|order|policy|events|eventSeverity|level|controller|controllerKind|logger|reconcileID|role|architecture|operatingSystem|osImage|fieldPath|resource|fsType|mediaType|containerID|lastAttemptedReleaseAction)$|(?:Policy|Strategy|Digest|Versions)$|^(?:kubelet|kernel|kubeProxy|containerRuntime)Version$/;

/** Fields that hold sentences or code, in which names occur among other words. */
export const PROSE_FIELD =
  /^(?:message|msg|error|err|stacktrace|paths|args|command|readyExpr|current|inProgress|failed|expression|resourceFilter|messageTemplate|ignore|observedIgnore|inclusionList|exclusionList|what|why|cut)$|Message$|suspend-reason$/;

/** Fields whose keys the user chose. */
export const USER_MAP = /^(?:labels|annotations|matchLabels|selector|nodeSelector|observedPolicies|output)$/;
