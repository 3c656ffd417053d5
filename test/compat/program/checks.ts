/** What the library hands out still has all of `Released`. */
export type Gives<Today extends Released, Released> = Today;
/** What a program hands in is still accepted, and none of its fields has gone. */
export type Takes<
  Today,
  Released extends Today & Record<Exclude<keyof Released, keyof Today>, never>,
> = Released;
/** No member of a union has gone. */
export type Allows<Today, Released extends Today> = Released;
