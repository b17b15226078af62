/** With thousands separators. `toLocaleString` would load locale data, which takes longer than a small report. */
export const formatNumber = (amount: number): string => String(amount).replace(/\B(?=(?:\d{3})+$)/g, ',');

export const count = (amount: number, noun: string, plural = `${noun}s`): string =>
  `${formatNumber(amount)} ${amount === 1 ? noun : plural}`;
