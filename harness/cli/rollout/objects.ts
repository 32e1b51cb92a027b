// The parts of the API's objects that are read here.

export interface Metadata {
  name: string;
  uid: string;
  generation?: number;
  deletionTimestamp?: string;
  annotations?: Record<string, string>;
  ownerReferences?: { uid: string }[];
}

export interface ContainerSpec {
  name: string;
  image: string;
  command?: string[];
  args?: string[];
  /** One that comes from a Secret has no `value`. */
  env?: { name: string; value?: string }[];
}

export interface DeploymentObject {
  metadata: Metadata;
  spec: {
    replicas: number;
    paused?: boolean;
    selector: { matchLabels?: Record<string, string> };
    template: { spec: { containers: ContainerSpec[] } };
  };
  status: { observedGeneration?: number; replicas?: number; updatedReplicas?: number; availableReplicas?: number };
}

export interface ReplicaSetObject {
  metadata: Metadata;
  spec: Pick<DeploymentObject['spec'], 'template'>;
}

interface ContainerState {
  running?: object;
  waiting?: { reason?: string; message?: string };
  terminated?: { exitCode: number; reason?: string };
}

export interface ContainerStatus {
  name: string;
  imageID: string;
  restartCount: number;
  state: ContainerState;
  lastState: ContainerState;
}

export interface PodObject {
  metadata: Metadata;
  status: {
    phase?: string;
    conditions?: { type: string; status: string; message?: string }[];
    containerStatuses?: ContainerStatus[];
  };
}
