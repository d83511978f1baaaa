import { describeValueType } from '../../../test/support/value-type-suite.ts';
import { JsonType } from './type.ts';

describeValueType({
  type: JsonType,
  writesToFill: 80,
  write(key, random) {
    const name = `k${random.below(200)}`;
    const value = JSON.stringify([random.below(1e6), 'é\n'.repeat(random.below(8) ** 3 * 2), { f: random.fraction() }]);
    return [
      ['JSON.SET', key, '$', '{"list":[],"text":"","map":{}}', 'NX'],
      ['JSON.SET', key, `$.map.${name}`, Buffer.from(value).toString('latin1')],
      ['JSON.SET', key, `$.map.${name}`, '[1]'],
      ['JSON.ARRINSERT', key, '$.list', 0, `"${'x'.repeat(random.below(300))}"`, 1],
      ['JSON.STRAPPEND', key, '$.text', `"${'y'.repeat(random.below(300))}"`],
      ['JSON.NUMINCRBY', key, '$.map.*[0]', 999],
      random.below(2) ? ['JSON.DEL', key, `$.map.${name}`] : ['JSON.ARRPOP', key, '$.list', random.below(20)],
    ][random.below(7)];
  },
});
