# Three shards of one configuration, which publish to a MediaMTX. Needs Kubernetes 1.28.
apiVersion: v1
kind: Secret
metadata:
  name: speechprivacy
stringData:
  cameras.toml: |
    [server]
    address = "0.0.0.0"

    [publish]
    url = "rtsp://mediamtx:8554"
    user = "speechprivacy"
    password = "choose one"

    [[viewer]]
    user = "prometheus"
    password = "choose another"

    [defaults]
    user = "admin"
    password = "the cameras' password"

    [[camera]]
    name = "lobby"
    url = "rtsp://192.0.2.10/main"

    [[camera]]
    name = "gate"
    url = "rtsp://192.0.2.11/main"
---
apiVersion: v1
kind: Service
metadata:
  name: speechprivacy
  labels:
    app.kubernetes.io/name: speechprivacy
spec:
  # Each pod has other cameras, so each gets a name of its own and none is balanced.
  clusterIP: None
  selector:
    app.kubernetes.io/name: speechprivacy
  ports:
    - { name: rtsp, port: 8564 }
    - { name: http, port: 9564 }
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: speechprivacy
spec:
  # Change the number after --shard with it.
  replicas: 3
  serviceName: speechprivacy
  podManagementPolicy: Parallel
  selector:
    matchLabels:
      app.kubernetes.io/name: speechprivacy
  template:
    metadata:
      labels:
        app.kubernetes.io/name: speechprivacy
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 65532
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: speechprivacy
          # Built from deploy/Containerfile, and pushed to a registry of yours.
          image: speechprivacy:0.1.0
          args:
            - serve
            - --config=/etc/speechprivacy/cameras.toml
            - --shard=$(SHARD)/3
            - --audit-log=/var/log/speechprivacy/audit.jsonl
          env:
            - name: SHARD
              valueFrom:
                fieldRef:
                  fieldPath: metadata.labels['apps.kubernetes.io/pod-index']
          ports:
            - { name: rtsp, containerPort: 8564 }
            - { name: http, containerPort: 9564 }
          readinessProbe:
            httpGet: { path: /healthz, port: http }
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
          resources:
            requests: { cpu: 500m, memory: 512Mi }
            limits: { memory: 2Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: config, mountPath: /etc/speechprivacy, readOnly: true }
            - { name: audit, mountPath: /var/log/speechprivacy }
      volumes:
        - name: config
          secret: { secretName: speechprivacy, defaultMode: 0440 }
  volumeClaimTemplates:
    - metadata:
        name: audit
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 1Gi }
