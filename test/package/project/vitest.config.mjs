const setupFiles = ['respite/vitest'];
const respite = { resetEach: true, rest: true, config: { databases: 2 } };
const presets = ['vitest/preset.spec.mjs', 'vitest/second.spec.mjs'];

export default {
  test: {
    projects: [
      { test: { name: 'preset', setupFiles, include: [...presets, 'vitest/forgetful.spec.mjs'] } },
      { test: { name: 'shared', setupFiles, include: presets, isolate: false, fileParallelism: false } },
      { test: { name: 'jsdom', setupFiles, include: presets.slice(0, 1), environment: 'jsdom' } },
      { test: { name: 'options', setupFiles, include: ['vitest/options.spec.mjs'], provide: { respite } } },
      { test: { name: 'swap', include: ['swap/*.spec.mjs'] } },
    ],
  },
};
