apiVersion: krew.googlecontainertools.github.com/v1alpha2
kind: Plugin
metadata:
  name: flux-snapshot
spec:
  version: v0.1.0
  shortDescription: Find the object that holds up a Flux deploy
  description: |
    Takes a read-only, redacted snapshot of Flux's objects, their workloads, events and
    controller logs. Then, with no cluster access, names the object at fault, shows the
    evidence and gives safe next steps, as text, HTML, Markdown or JSON.
  platforms:
    - selector:
        matchLabels:
          os: linux
          arch: amd64
      uri: https://not-published.invalid/flux-snapshot_0.1.0_linux_amd64.tar.gz
      sha256: 5205397d46cb88835728d0a2a616d37d54b2a6c7c4d987323333b21a7f726152
      bin: flux-snapshot
    - selector:
        matchLabels:
          os: linux
          arch: arm64
      uri: https://not-published.invalid/flux-snapshot_0.1.0_linux_arm64.tar.gz
      sha256: 235121c5cfb7dfbea82ffad3ac1ea4ec80945ef79f2c51728a9ce98e2153a510
      bin: flux-snapshot
    - selector:
        matchLabels:
          os: darwin
          arch: amd64
      uri: https://not-published.invalid/flux-snapshot_0.1.0_darwin_amd64.tar.gz
      sha256: ce992a57dba8ba89ffd5573742857d8938881897d6ff8d9cfaae5fdc8ffc78d9
      bin: flux-snapshot
    - selector:
        matchLabels:
          os: darwin
          arch: arm64
      uri: https://not-published.invalid/flux-snapshot_0.1.0_darwin_arm64.tar.gz
      sha256: 6690844e7152068fe99209e0fcef51d2574aaebb7d57bf5341bffe05c85adbca
      bin: flux-snapshot
    - selector:
        matchLabels:
          os: windows
          arch: amd64
      uri: https://not-published.invalid/flux-snapshot_0.1.0_windows_amd64.zip
      sha256: 9f8e4ef0d9fc8c9e9cc6b858c2714507dba409882e5f7092571b9929e2e8adf1
      bin: flux-snapshot.exe
