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
      sha256: 740e2fcf9ddb97267686c62560c97427f614e069246080d30fec5f91b249ca38
      bin: flux-snapshot
    - selector:
        matchLabels:
          os: linux
          arch: arm64
      uri: https://not-published.invalid/flux-snapshot_0.1.0_linux_arm64.tar.gz
      sha256: 1ab8259f665e2d328b10f8f25b5e7ea6643f05051f3e15ded9febbcc920343d4
      bin: flux-snapshot
    - selector:
        matchLabels:
          os: darwin
          arch: amd64
      uri: https://not-published.invalid/flux-snapshot_0.1.0_darwin_amd64.tar.gz
      sha256: 8c3073a6888c782d671df32a8043760ae9ea5ec429f624bba049c752d6f534c7
      bin: flux-snapshot
    - selector:
        matchLabels:
          os: darwin
          arch: arm64
      uri: https://not-published.invalid/flux-snapshot_0.1.0_darwin_arm64.tar.gz
      sha256: ac9dc58fbaa236b1e6d37d95b93f108eeae6e742296a9129b2111265a10160ee
      bin: flux-snapshot
    - selector:
        matchLabels:
          os: windows
          arch: amd64
      uri: https://not-published.invalid/flux-snapshot_0.1.0_windows_amd64.zip
      sha256: 288cd572fe91ac394e2022e2707150fd3f1bf05829143f8ccb4926d1ba0df362
      bin: flux-snapshot.exe
