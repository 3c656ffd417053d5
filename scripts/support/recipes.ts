export const RECIPES = 'examples/recipes';
/** The arguments of runTool() that run the recipes' tests. */
export const VITEST_ARGS = ['run', '--config=test/hosts/recipes/vitest.config.mts'];
