declare module 'jstat' {
  const jStat: {
    studentt: { inv(probability: number, degreesOfFreedom: number): number };
    normal: { inv(probability: number, mean: number, deviation: number): number };
    ibetainv(probability: number, a: number, b: number): number;
    ibeta(x: number, a: number, b: number): number;
  };
  export default jStat;
}
