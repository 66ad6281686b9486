package dev.waybill.core;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    /** A package may use only those after it. */
    private static final List<String> LAYERS = List.of(
            "boot",
            "feature",
            "handle",
            "relay",
            "send",
            "dispatch",
            "receive",
            "topology",
            "wire",
            "config",
            "runtime");

    private static final JavaClasses ENGINE = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.waybill.core");

    private static String[] packages(List<String> layers) {
        return layers.stream().map(layer -> "dev.waybill.core." + layer + "..").toArray(String[]::new);
    }

    @Test
    void importsPointOneWay() {
        for (int i = 1; i < LAYERS.size(); i++) {
            noClasses()
                    .that()
                    .resideInAnyPackage(packages(LAYERS.subList(i, i + 1)))
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(packages(LAYERS.subList(0, i)))
                    .check(ENGINE);
        }
    }

    @Test
    void sendingKnowsNothingOfReceiving() {
        noClasses()
                .that()
                .resideInAPackage("..send..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(packages(List.of("dispatch", "receive")))
                .check(ENGINE);
    }

    @Test
    void featuresKnowNothingOfEachOther() {
        slices().matching("dev.waybill.core.feature.(*)..")
                .should()
                .notDependOnEachOther()
                .check(ENGINE);
    }

    @Test
    void onlyTheWiringKnowsOfJson() {
        noClasses()
                .that()
                .resideOutsideOfPackage("..boot..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("dev.waybill.json..", "tools.jackson..")
                .check(ENGINE);
    }
}
