#!/usr/bin/env bash
# Checks the files in deploy/. scripts/test-deployment.sh puts the programs on the path.
set -euo pipefail
deploy=$(realpath "$(dirname "$0")/../../deploy")
folder=$(mktemp -d)
trap 'kill -KILL $(jobs -p) 2>/dev/null || true; wait 2>/dev/null; rm -rf "$folder"' EXIT
cd "$folder"

fail() {
  echo "FAILED: $1" >&2
  exit 1
}

# Below the ports that the system gives out, so that no other test can take it meanwhile.
free_port() {
  local port=$1
  while (: <"/dev/tcp/127.0.0.1/$port") 2>/dev/null; do ((++port)); done
  echo "$port"
}

speechprivacy check --offline --config "$deploy/cameras.toml"

sed "s|/usr/bin/speechprivacy|$(command -v speechprivacy)|" "$deploy/speechprivacy.service" \
  >speechprivacy.service
remarks=$(systemd-analyze verify ./speechprivacy.service 2>&1 | grep speechprivacy || true)
[[ -z $remarks ]] || fail "$remarks"
echo "systemd accepts the unit"

store=http://127.0.0.1:$(free_port 21000)
port=$(free_port 23000)
etcd --data-dir store --listen-client-urls "$store" --advertise-client-urls "$store" \
  --listen-peer-urls "http://127.0.0.1:$(free_port 22000)" &>etcd.log &
openssl ecparam -name prime256v1 -genkey -noout -out accounts.key
token=$(openssl rand -hex 16)
echo "$token,admin,1,system:masters" >tokens.csv
kube-apiserver --etcd-servers "$store" --bind-address 127.0.0.1 --secure-port "$port" \
  --advertise-address 127.0.0.1 --endpoint-reconciler-type none --cert-dir certificates \
  --service-cluster-ip-range 10.0.0.0/24 --token-auth-file tokens.csv \
  --service-account-issuer https://localhost --service-account-key-file accounts.key \
  --service-account-signing-key-file accounts.key &>api.log &
cluster() {
  kubectl --kubeconfig /dev/null --cache-dir cache --server "https://127.0.0.1:$port" \
    --certificate-authority certificates/apiserver.crt --token "$token" --namespace site "$@"
}
until cluster get --raw /readyz &>/dev/null; do
  ((SECONDS < 240)) || fail "the API server did not start: $(tail api.log etcd.log)"
  sleep 1
done

cluster create namespace site
cluster label namespace site pod-security.kubernetes.io/warn=restricted
apply() { cluster apply --validate=strict --warnings-as-errors --filename "$@"; }
apply "$deploy/kubernetes.yaml"
for fault in 's/readinessProbe/readyProbe/' 's/Escalation: false/Escalation: true/'; do
  ! sed "$fault" "$deploy/kubernetes.yaml" | apply - --dry-run=server &>/dev/null ||
    fail "the API server did not notice $fault"
done

# With the stored arguments and configuration, the pods together have each camera once.
stored() { cluster get "$1" speechprivacy --output "jsonpath={$2}"; }
stored secret '.data.cameras\.toml' | base64 --decode >cameras.toml
shard=$(stored statefulset '.spec.template.spec.containers[0].args[2]')
replicas=$(stored statefulset .spec.replicas)
[[ $shard == */$replicas ]] || fail "$shard does not fit $replicas replicas"
streams=0
for ((pod = 0; pod < replicas; ++pod)); do
  report=$(speechprivacy check --offline --config cameras.toml "${shard/\$(SHARD)/$pod}")
  streams=$((streams + ${report##* }))
done
((streams == $(grep -c '^\[\[camera' cameras.toml))) || fail "the pods have $streams cameras"
echo "Kubernetes accepts the manifests"
