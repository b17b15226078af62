import { FLUX_KINDS } from '../flux/kinds.ts';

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
  a about accepted access accessed account action active add added address admission affinity after again against age
  agent allow allowed already always an and annotation annotations another anti any api apis apiserver app application
  applied apply apps archive are argument artifact artifacts as assigned at attach attempt attempts auth authenticate
  authentication authority authorization authorized available back backoff bad base basic batch be because been before
  being below bind binding block blocked body both bound branch bucket build building built but by bytes cache call
  calling can canceled cancelled cannot capacity cert certificate change changed changes character characters chart
  charts check checking checkout checks checksum circular claim class client clone closed code collected command
  commit complete completed compressed condition conditions config configmap configuration configured conflict
  conflicts connect connection consist constraint consumer contain container containers content context control
  conversion convert copy core correct could count crd crds create created creating credential credentials cross
  current custom daemonset data database date deadline declared decode decrypt decrypting decryption delete deleted
  deleting deletion denied deny dependencies dependency deploy deployment desired detected detecting determine
  determined device dial did diff digest directory discovered discovery disk dns do document does domain done down
  download drift drifted driver dry due duplicate during early egress either empty enable encrypted end endpoint
  engine entity entry env eof ephemeral equal errored errors established eval evaluate evaluated evaluating event
  evicted exactly exceed exceeded exceeds exception exec executable executing execution exhausted exist exists exit
  expected expired expression external extract fail failing failure failures fatal feature fetch fetched fetching
  field fields file files filter find finished first flag for forbidden force format forward found free from garbage
  gate gates gateway generation get giving go got group groups handled handling handshake has have header health
  healthy history hooks host hosts id identity if ignored ignoring images immediate immutable import in include index
  ingress init initial initialized input instance instances insufficient internal interval into invalid ip is issuer
  it its job key keys killing kind kinds known label labels large last layer lease left length less level like limit
  limited limiter limits line list literal live liveness load loading locate lock locked log login logs long lookup
  lost low manifest manifests many map mapping match matches matching max maximum may meet merge message metadata
  method metric metrics min minimum mismatch missing mode modified more mount multi multiple must mutate mutating name
  names namespace needs net network new next nil no node non not now null number numeric object objects observed
  obtain occurred of off old on once one only open operation option or order original orphan other out output over
  owner ownership package packaged page panic parse parsed parsing pass passed passphrase password patch patched path
  payload performing permission permissions permitted persistent ping plane pod pointer policies policy port ports
  preemption prepare preparing prerequisites present pressure previous private probe process progress progressed
  progressing properties property protected protection protocol provide provided provider providers provision
  provisioner proxy prune public pull pulled pulling push pushed query queue queued quota range rate reached read
  readiness ready reason receive receiver reconcile reconciler reconciliation reconciling record ref reference
  references refused regex registered registry rejected release released releases remain remaining remediation remote
  remove removed render replica replicas replicaset repo repositories repository request requested requesting requests
  required requires reset resolve resource resources response restart restarting result retries retrieve retry
  retrying return returned revision role rollout root route rpc rule rules run running runtime scale scaled scan
  scheduled scheduler scheduling schema scheme scope search secret security segment selector semver send server
  service set setting settings should side signature signatures signed since size skipped snapshot socket some sources
  space spec specifications specified spread stage stale stalled start started starting startup state statefulset
  status still stopped stopping storage store stored stream strict string substitution succeeded success successful
  successfully such supported suspend suspended sync synced syntax tag taint target template temporary terminated
  terminating termination text than that the their there this time timed timeout tls to token too topology transport
  trigger triggered try type typed types unable unauthorized unavailable unbound unchanged unexpected unhealthy unique
  unmarshal unreachable unready unschedulable unsupported untolerated up update updated updates upgraded upload url
  usage use used user username using valid validate validating validation value var variable verification verified
  verify version versions via violates violation volume volumes wait waiting want warning was watch webhook were when
  which while will with without work worker would write yet you your zone
`);
