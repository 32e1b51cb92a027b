import { UsageError } from '../../base/errors.ts';
import { suggest } from '../../base/suggest.ts';
import type { Redactor } from '../../evidence/redactor.ts';
import { Kubectl } from './kubectl.ts';
import type { ContainerSpec, DeploymentObject, PodObject, ReplicaSetObject } from './objects.ts';
import { secretsInSpec } from './secrets.ts';

const REVISION = 'deployment.kubernetes.io/revision';

export interface Address {
  context: string;
  namespace: string;
  deployment: string;
  container?: string | undefined;
}

/** The deployment at one moment. */
export interface Snapshot {
  image: string;
  /** The container's command and arguments, where the manifest sets them. */
  command: string[];
  /** The canary's own annotation. */
  note: string | undefined;
  paused: boolean;
  replicas: number;
  /** What `kubectl rollout status` waits for. */
  rolledOut: boolean;
  /** Those of the newest revision. */
  pods: PodObject[];
}

/** One container of one deployment. */
export class Deployment {
  readonly kubectl: Kubectl;
  readonly address: Address & { container: string };
  readonly uid: string;

  private constructor(kubectl: Kubectl, address: Deployment['address'], uid: string) {
    this.kubectl = kubectl;
    this.address = address;
    this.uid = uid;
  }

  /** Tells the redactor the secrets in its manifest. */
  static async find(address: Address, redactor: Redactor): Promise<Deployment> {
    const kubectl = new Kubectl(address, redactor);
    const { metadata, spec } = await read(kubectl, address);
    for (const secret of spec.template.spec.containers.flatMap(secretsInSpec)) redactor.add(secret);
    const names = spec.template.spec.containers.map(({ name }) => name);
    const container = address.container ?? (names.length === 1 ? names[0] : undefined);
    if (container === undefined)
      throw new UsageError(`${address.deployment} has the containers ${names.join(', ')}. Name one with --container.`);
    if (!names.includes(container))
      throw new UsageError(`${address.deployment} has no container "${container}". ${suggest(container, names)}`);
    return new Deployment(kubectl, { ...address, container }, metadata.uid);
  }

  async look(): Promise<Snapshot> {
    const object = await read(this.kubectl, this.address);
    const { metadata, spec, status } = object;
    const labels = Object.entries(spec.selector.matchLabels ?? {}).map((pair) => pair.join('='));
    const { items } = await this.kubectl.get<{ items: (PodObject | ReplicaSetObject)[] }>('list its pods', [
      'replicasets,pods',
      `--selector=${labels.join(',')}`,
    ]);
    const ownedBy = <T>(uid: string | undefined): T[] =>
      items.filter((item) => item.metadata.ownerReferences?.some((owner) => owner.uid === uid)) as T[];
    const { image, command = [], args = [] } = this.#container(object).spec;
    // Until the controller has seen a change, and with Recreate until the old pods are gone, the revision is the old one.
    const observed = (status.observedGeneration ?? 0) >= (metadata.generation ?? 0);
    const newest = ownedBy<ReplicaSetObject>(this.uid).find(
      (set) =>
        set.metadata.annotations?.[REVISION] === metadata.annotations?.[REVISION] &&
        set.spec.template.spec.containers.some((each) => each.name === this.address.container && each.image === image),
    );
    const pods = observed ? ownedBy<PodObject>(newest?.metadata.uid) : [];
    const counts = [status.replicas, status.updatedReplicas, status.availableReplicas];
    const current = pods.filter((pod) => !pod.metadata.deletionTimestamp && pod.status.phase !== 'Failed');
    return {
      image,
      command: [...command, ...args],
      note: metadata.annotations?.[this.#noteKey],
      paused: spec.paused ?? false,
      replicas: spec.replicas,
      rolledOut: [...counts, current.length].every((count) => count === spec.replicas),
      pods: current,
    };
  }

  /** Sets the image and the note in one write, which the cluster refuses if the image is no longer `from`. */
  async change(from: string, to: string, note: string | undefined): Promise<void> {
    const object = await read(this.kubectl, this.address);
    const path = `/spec/template/spec/containers/${this.#container(object).index}`;
    const notePath = `/metadata/annotations/${this.#noteKey.replace('/', '~1')}`;
    const patch = [
      { op: 'test', path: '/metadata/uid', value: this.uid },
      { op: 'test', path: `${path}/name`, value: this.address.container },
      { op: 'test', path: `${path}/image`, value: from },
      { op: 'replace', path: `${path}/image`, value: to },
      // Removing an annotation that is not there would be an error.
      { op: 'add', path: notePath, value: note ?? '' },
      ...(note === undefined ? [{ op: 'remove', path: notePath }] : []),
    ];
    await this.kubectl.run(`change ${this.address.deployment} from ${from} to ${to}`, [
      'patch',
      `deployment/${this.address.deployment}`,
      '--type=json',
      // The manager that `kubectl set image` has, so that the user's other tools see no new owner of the field.
      '--field-manager=kubectl-set',
      `--patch=${JSON.stringify(patch)}`,
    ]);
  }

  setImageCommand(image: string): string {
    const { deployment, container } = this.address;
    return this.kubectl.commandLine(['set', 'image', `deployment/${deployment}`, `${container}=${image}`]);
  }

  /** What the node says that the container of a pod really runs. */
  imageIdIn(pod: PodObject | undefined): string | undefined {
    return pod?.status.containerStatuses?.find(({ name }) => name === this.address.container)?.imageID || undefined;
  }

  get #noteKey(): string {
    return `unverified.agent-canary/${this.address.container}`;
  }

  #container({ spec }: DeploymentObject): { spec: ContainerSpec; index: number } {
    const { containers } = spec.template.spec;
    const found = containers.find(({ name }) => name === this.address.container);
    if (!found)
      throw new UsageError(`${this.address.deployment} no longer has the container ${this.address.container}.`);
    return { spec: found, index: containers.indexOf(found) };
  }
}

function read(kubectl: Kubectl, { deployment }: Address): Promise<DeploymentObject> {
  return kubectl.get(`read the deployment ${deployment}`, [`deployment/${deployment}`]);
}
