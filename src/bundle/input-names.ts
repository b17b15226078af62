/** What macOS and Windows add to a folder or an archive. */
export const isLitter = (path: string): boolean => /(?:^|\/)(?:\._|__MACOSX\/|\.DS_Store$|PaxHeaders?[./])/.test(path);

/** Which files of a folder or an archive are read. A file that is named on the command line always is. */
export const isInputName = (path: string): boolean => /\.(?:json|jsonl|ya?ml|txt|out|log|tar|tgz|gz|zip)$/i.test(path);
