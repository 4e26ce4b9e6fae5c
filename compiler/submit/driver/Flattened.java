package millrace;

import java.util.Collections;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.function.Function;

/** A flatMap that is lazy, which the iterator of a Java stream is not. */
final class Flattened<T> implements Iterator<T> {
  private final Iterator<T> outer;
  private final Function<T, Iterator<T>> expand;
  private Iterator<T> inner = Collections.emptyIterator();

  Flattened(Iterator<T> outer, Function<T, Iterator<T>> expand) {
    this.outer = outer;
    this.expand = expand;
  }

  @Override
  public boolean hasNext() {
    while (!inner.hasNext() && outer.hasNext()) inner = expand.apply(outer.next());
    return inner.hasNext();
  }

  @Override
  public T next() {
    if (!hasNext())
      throw new NoSuchElementException();
    return inner.next();
  }
}
