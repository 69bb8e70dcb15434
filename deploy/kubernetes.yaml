# An agent with modegate beside it. Needs Kubernetes 1.29 or later, for native sidecars.
apiVersion: v1
kind: ConfigMap
metadata:
  name: modegate-policy
data:
  # Modes for every workspace. A repository's own modes file can replace them.
  custom_modes.yaml: |
    customModes:
      - slug: docs
        name: Docs Writer
        roleDefinition: You write documentation.
        groups:
          - read
          - [edit, {fileRegex: '\.(md|mdx)$', description: Markdown only}]
  # The most that a mode can have, whatever a repository says.
  ceiling.yaml: |
    customModes:
      - slug: docs
        name: Docs ceiling
        roleDefinition: Limits the docs mode.
        groups:
          - [read, {deny: [".env*"]}]
          - [edit, {fileRegex: '\.(md|mdx)$'}]
      - slug: default
        name: Ceiling
        roleDefinition: Limits every other mode.
        groups:
          - [read, {deny: [".env*"]}]
          - [edit, {deny: [".env*", ".github/"]}]
          - [command, {deny: ["git push"]}]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: agent
spec:
  replicas: 2
  selector:
    matchLabels: {app: agent}
  template:
    metadata:
      labels: {app: agent}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9090"
    spec:
      automountServiceAccountToken: false
      # One user for both containers, so that modegate can look into every folder that the agent makes.
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      # An init container that keeps running starts before the agent and stops after it.
      initContainers:
        - name: modegate
          restartPolicy: Always
          image: modegate:0.2.0
          args:
            - serve
            - --listen=unix:/run/modegate/modegate.sock
            - --workspace=/workspace
            - --global-dir=/etc/modegate
            - --ceiling=/etc/modegate/ceiling.yaml
            - --http=0.0.0.0:9090
            - --audit-log=-
            - --log-format=json
          env:
            - {name: HOME, value: /home/agent}
            - {name: XDG_STATE_HOME, value: /run/modegate}
          ports:
            - {name: http, containerPort: 9090}
          startupProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 1
            failureThreshold: 30
          readinessProbe:
            httpGet: {path: /readyz, port: http}
          livenessProbe:
            httpGet: {path: /livez, port: http}
          resources:
            requests: {cpu: 50m, memory: 32Mi}
            limits: {memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: socket, mountPath: /run/modegate}
            - {name: policy, mountPath: /etc/modegate, readOnly: true}
            # Links are looked up here, so all that the agent can write is mounted at the agent's paths.
            - {name: workspace, mountPath: /workspace, readOnly: true}
            - {name: home, mountPath: /home/agent, readOnly: true}
            - {name: tmp, mountPath: /tmp, readOnly: true}
      containers:
        - name: agent
          image: your-agent:1.0.0
          workingDir: /workspace
          env:
            - {name: HOME, value: /home/agent}
            - {name: MODEGATE_SERVER, value: "unix:/run/modegate/modegate.sock"}
            - {name: MODEGATE_MODE, value: docs}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            # Read-only, so that the agent can connect to the socket but not replace it.
            - {name: socket, mountPath: /run/modegate, readOnly: true}
            - {name: workspace, mountPath: /workspace}
            - {name: home, mountPath: /home/agent}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: policy, configMap: {name: modegate-policy}}
        - {name: socket, emptyDir: {}}
        - {name: workspace, emptyDir: {}}
        - {name: home, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
