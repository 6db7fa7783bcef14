// fengari ships no types.
declare module 'fengari' {
  const fengari: import('jade-vfs/engine').Fengari;
  export default fengari;
}
