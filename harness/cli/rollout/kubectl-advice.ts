const REACH = 'Check that the cluster is up, and that this machine can reach it: its VPN, proxy and address.';

/** By what kubectl says. The first that fits counts. */
const ADVICE: [RegExp, string][] = [
  [
    /context .*does not exist|context was not found/i,
    'Name one from `kubectl config get-contexts` in --context, or set KUBECONFIG to the file that has it.',
  ],
  [
    /\(NotFound\): (deployments|namespaces)/,
    'Check --namespace and --deployment. `kubectl get deployments --all-namespaces`, with this --context, lists them.',
  ],
  [
    /\(Forbidden\)|is forbidden: User/,
    'Use a context whose user may get and patch the deployment, list its replica sets and pods, and use pods/log and pods/exec.',
  ],
  [/must be logged in|\(Unauthorized\)|getting credentials/i, 'Log in to the cluster again.'],
  [/x509:/, "Get the cluster's kubeconfig again: the certificate that it has no longer fits."],
  [/connection to the server .* was refused|unable to connect to the server|^no answer/i, REACH],
];

/** The next step after a failure of kubectl. */
export function adviceOn(said: string): string {
  return ADVICE.find(([sign]) => sign.test(said))?.[1] ?? 'Look at the deployment with `kubectl describe`.';
}
