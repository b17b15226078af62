import { resolve } from 'node:path';
import { readInputs } from '../../src/bundle/read.ts';

export const samplePath = (name: string) => resolve(`samples/${name}.tar.gz`);

/** A fresh copy of a recorded snapshot, for a test to change. */
export async function sample(name: string) {
  const { snapshot } = await readInputs([samplePath(name)], {});
  const all = (kind: string) =>
    snapshot.files.flatMap(({ objects }) => objects).filter((object) => object.kind === kind);
  return {
    snapshot,
    all,
    get: (kind: string, name: string) => all(kind).find(({ metadata }) => metadata.name === name),
    add: (objects) => snapshot.files.push({ source: 'added.json', objects }),
    remove(object) {
      for (const file of snapshot.files) file.objects = file.objects.filter((other) => other !== object);
    },
  };
}

export const renamed = (object, name: string) => ({
  ...structuredClone(object),
  metadata: { ...object.metadata, name, uid: name },
});
