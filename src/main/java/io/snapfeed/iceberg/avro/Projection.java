package io.snapfeed.iceberg.avro;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads chosen fields of a record, whatever their order in the file, and skips the rest.
 *
 * @param <F> the fields that the caller wants
 */
public final class Projection<F extends Enum<F>> {
  private final AvroType[] types;
  private final List<@Nullable F> targets = new ArrayList<>();
  private final Set<F> required;

  /** Takes the values of one record. */
  public interface Sink<F> {
    /** Must read exactly one value of the type, which is neither null nor a union. */
    void accept(F field, AvroType type, AvroInput in);
  }

  /** Finds each wanted field by Iceberg's id, or by its constant's name if the file has no ids. */
  public Projection(AvroType record, F[] wanted, ToIntFunction<F> id, Set<F> required) {
    this.required = required;
    types = record.fields().stream().map(AvroType.Field::type).toArray(AvroType[]::new);
    for (AvroType.Field field : record.fields()) {
      Predicate<F> isField =
          one ->
              field.id() == null
                  ? one.name().equalsIgnoreCase(field.name())
                  : field.id() == id.applyAsInt(one);
      targets.add(Stream.of(wanted).filter(isField).findFirst().orElse(null));
    }
    for (F choice : required) {
      if (!targets.contains(choice)) {
        throw new MalformedAvroException(
            "its records have no field " + choice.name().toLowerCase(Locale.ROOT));
      }
    }
  }

  /** The type of a field when it is not null, if the file has the field. */
  public Optional<AvroType> typeOf(F field) {
    return targets.contains(field)
        ? Optional.of(types[targets.indexOf(field)].nonNull())
        : Optional.empty();
  }

  public void read(AvroInput in, Sink<F> sink) {
    for (int i = 0; i < types.length; i++) {
      F target = targets.get(i);
      AvroType type = types[i].resolve(in);
      if (type.kind() == AvroType.Kind.NULL) {
        if (target != null && required.contains(target)) {
          throw new MalformedAvroException(
              "a record's " + target.name().toLowerCase(Locale.ROOT) + " is null");
        }
      } else if (target == null) {
        type.skip(in);
      } else {
        sink.accept(target, type, in);
      }
    }
  }
}
