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
      sha256: a7e8ef315e8faea72511319e0cf9f5223fe913e66def36e54f090fa9d3c97e59
      bin: flux-snapshot
    - selector:
        matchLabels:
          os: linux
          arch: arm64
      uri: https://not-published.invalid/flux-snapshot_0.1.0_linux_arm64.tar.gz
      sha256: 752d61a29e95f08221deb66ec752a2cc9756b9538102ecb700d918d4e880e5a4
      bin: flux-snapshot
    - selector:
        matchLabels:
          os: darwin
          arch: amd64
      uri: https://not-published.invalid/flux-snapshot_0.1.0_darwin_amd64.tar.gz
      sha256: 187ee27c2238bd66f9b152b29c8668135f24457202d6f85e4e884b3d7f41e4db
      bin: flux-snapshot
    - selector:
        matchLabels:
          os: darwin
          arch: arm64
      uri: https://not-published.invalid/flux-snapshot_0.1.0_darwin_arm64.tar.gz
      sha256: 27b6357318cc982cfa3c2f130aa22ef08b2553015777898ea70fe537e991d8d7
      bin: flux-snapshot
    - selector:
        matchLabels:
          os: windows
          arch: amd64
      uri: https://not-published.invalid/flux-snapshot_0.1.0_windows_amd64.zip
      sha256: d7cda9c43421e2589356547d09351b2eeed8bbd60d26df6129ba9134c59b7d9a
      bin: flux-snapshot.exe
