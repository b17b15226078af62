declare module 'handlebars/runtime.js' {
  const runtime: Pick<typeof import('handlebars'), 'template'>;
  export default runtime;
}
