/** Gives each owner its own instance, which is made when it is first asked for and lasts as long as the owner. */
export function oneForEach<Owner extends object, Instance extends object>(
  create: (owner: Owner) => Instance,
): (owner: Owner) => Instance {
  const instances = new WeakMap<Owner, Instance>();
  return (owner) => {
    let instance = instances.get(owner);
    if (!instance) {
      instance = create(owner);
      instances.set(owner, instance);
    }
    return instance;
  };
}
