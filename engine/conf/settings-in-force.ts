/** What `sc.getConf()` gives. It refuses to be changed, since that would change no setting. */
export class SettingsInForce extends Map<string, string> {
  constructor(settings: Iterable<readonly [key: string, value: string]>) {
    super();
    for (const [key, value] of settings) super.set(key, value);
  }

  override set(key: string): never {
    throw refusal(key);
  }

  override delete(key: string): never {
    throw refusal(key);
  }

  override clear(): never {
    throw refusal("KEY");
  }
}

function refusal(key: string): TypeError {
  return new TypeError(
    `getConf() only shows the settings. In a cell, change one with %config ${key}=VALUE; ` +
      "in a script, pass it to new SparkContext.",
  );
}
